#include "submit/preflight.hpp"

#include <fmt/core.h>

#include "capacity/quota.hpp"
#include "gang/devices.hpp"
#include "gangline/names.hpp"
#include "manifest/text.hpp"
#include "manifest/tree.hpp"
#include "resources/pod_size.hpp"
#include "submit/feature_gates.hpp"
#include "submit/probe.hpp"

namespace gangline {
namespace {

std::string groupVersionFor(const Scheduler& scheduler, const Client& client, bool isServed) {
  const SchedulerTraits& traits = scheduler.traits;
  if (traits.groupKind.empty()) return "";
  for (const auto& version : traits.groupVersions) {
    if (client.findVersion(traits.apiVersionOf(version), traits.groupKind)) return version;
  }
  const std::string& plugin = scheduler.step.name;
  const auto served = client.findResource(traits.groupApiGroup, traits.groupKind);
  if (served && traits.groupVersions.empty()) return "";
  if (served) {
    throw NoKindMatch(fmt::format(
        "the cluster serves {} as {}, and the {} plugin knows only {}; upgrade the older of the two",
        traits.groupKind, served->apiVersion, plugin, join(traits.groupVersions)));
  }
  throw NoKindMatch(
      fmt::format("the cluster does not serve {} in {}; {}, or choose another scheduler with {}scheduler",
                  traits.groupKind, traits.groupApiGroup,
                  traits.hasFeatureGates ? "turn on that API and its feature gate"
                                         : fmt::format("install {} with its CRDs", plugin),
                  isServed ? "the annotation gangline.dev/" : "--"));
}

}  // namespace

std::string chooseGroupVersion(const Intake& intake, const Client& client) {
  std::string version;
  if (intake.scheduler == nullptr) return version;
  // The plugin that places the pods is the last, and its group is the gang's.
  for (const Scheduler& plugin : intake.scheduler->plugins()) {
    version = groupVersionFor(plugin, client, intake.workload.gang.served);
  }
  return version;
}

Fact listFor(const Search& search, const Reader& reader) {
  Fact found{Fact::State::found, Json::array()};
  ListOptions options{search.apiGroup, search.kind, search.namespaceName};
  if (!search.label.empty()) {
    if (!isMetadataKey(search.label) || !isLabelValue(search.value)) return found;
    options.labels = search.label + "=" + search.value;
  }
  return reader.canList(options, [&](Json object) { found.object.push_back(std::move(object)); }) ? found
                                                                                                  : Fact();
}

bool needsPlaceholders(const Plan& plan, const Scheduler* scheduler) {
  return scheduler != nullptr && scheduler->traits.usesPlaceholders &&
         plan.guarantee.level != Guarantee::Level::none;
}

std::vector<std::optional<PodSize>> sizesOf(const Probes& probes, const Origin& origin) {
  std::vector<std::optional<PodSize>> sizes;
  for (const auto& probe : probes) {
    sizes.push_back(probe ? std::optional(sizeOf(Field(*probe, origin))) : std::nullopt);
  }
  return sizes;
}

bool Preflight::attempt(const std::function<void()>& check) {
  try {
    check();
    return true;
  } catch (const Error& error) {
    if (error.cause() == Error::Cause::stopped || !onObstacle_ || !onObstacle_(error)) throw;
    return false;
  }
}

PlanContext Preflight::contextFor(const InputGang& gang, const Client& client) {
  PlanContext context;
  attempt([&] { context.groupVersion = chooseGroupVersion(gang.request.intake, client); });
  const Scheduler* scheduler = gang.request.intake.scheduler;
  const Gang& draft = gang.draft.gang;
  if (scheduler != nullptr && !scheduler->traits.groupKind.empty() && draft.userGroup &&
      !draft.userGroup->object) {
    Fact group = informant_.find(
        {scheduler->traits.groupApiGroup, scheduler->traits.groupKind, draft.namespaceName, draft.group});
    if (group.state == Fact::State::found) context.userGroup = std::move(group.object);
  }
  return context;
}

Probes Preflight::probe(const InputGang& gang, const Client& client, MissingRights& rights) {
  const auto& roles = gang.draft.gang.roles;
  Probes probes(roles.size());
  for (std::size_t index = 0; index < roles.size(); ++index) {
    const std::string& role = roles[index].name;
    const Json pod = probeFor(gang, index, config_);
    Json admitted;
    try {
      if (!rights.attempt([&] { admitted = client.tryCreate(pod, "create the pods of role " + role); })) {
        continue;
      }
    } catch (const ApiError& error) {
      using enum ApiError::Reason;
      if (error.reason() == overQuota) {
        // A controller's pods can wait for quota, and other pods meet the refusal soon enough.
        warn(fmt::format(
            "role {} is sized from the manifest, since a ResourceQuota has no room for a dry run", role));
      } else if (gang.workload().hasEngine(index) &&
                 (error.reason() == invalid || error.reason() == refused)) {
        // The probe only resembles the pod that the engine will make.
        warn(fmt::format("{}; its real pods may be refused too, and it is sized from the manifest",
                         error.what()));
      } else {
        throw;
      }
      continue;
    }
    checkPodKeepsGroup(pod, admitted, gang.request.intake.scheduler);
    const std::string_view asked = textAt(pod, {"spec", "schedulerName"});
    if (const auto given = textAt(admitted, {"spec", "schedulerName"}); !asked.empty() && given != asked) {
      remarks_.whyNoGang = fmt::format(
          "a webhook changes the schedulerName of role {} from {} to {}; exempt this namespace from it", role,
          inQuotes(asked), inQuotes(given));
    }
    probes[index] = std::move(admitted);
  }
  return probes;
}

void Preflight::offerDryRun(const Plan& plan, const Client& client, MissingRights& rights) {
  informant_.dryRun = [&] {
    Fact fact;
    if (plan.workload.empty()) return fact;
    try {
      rights.attempt([&] { fact = {Fact::State::found, client.tryCreate(plan.workload.front())}; });
    } catch (const ApiError& error) {
      // The workload may exist already, or need its group to. If the refusal is real, creating it will meet
      // it.
      if (error.reason() == ApiError::Reason::noAnswer) throw;
    }
    return fact;
  };
}

void Preflight::findClaims(Gang& gang) {
  resolveClaims(gang, [&](const ObjectId& id) {
    Fact found = informant_.find(id);
    attempt([&] {
      if (found.state != Fact::State::missing) return;
      throw ClusterError(fmt::format("there is no {} {}, without which its pods are never placed; create it",
                                     id.kind, id.name));
    });
    return std::move(found.object);
  });
}

bool Preflight::inspect(const Plan& plan, const Scheduler* scheduler) {
  const auto ask = [&](const Step& step) {
    return attempt([&] { gangline::inspect(step, plan.gang, informant_, remarks_); });
  };
  std::ranges::for_each(config_.steps, ask);
  return scheduler == nullptr || std::ranges::all_of(scheduler->plugins(), ask, &Scheduler::step);
}

void Preflight::checkQuotas(const Plan& plan, const Scheduler* scheduler, const Reader& reader,
                            bool isCharged) {
  const Gang& gang = plan.gang;
  const bool startsNow = !isCharged && !gang.suspended && gang.lifetime != Lifetime::recurring;
  const bool hasPlaceholders = needsPlaceholders(plan, scheduler);
  const ResourceList charges = chargesOf(gang);
  reader.list({"", "ResourceQuota", gang.namespaceName}, [&](const Json& object) {
    const auto quota = readResourceQuota(object);
    if (!quota) return;
    const auto shortfall = shortfallOf(*quota, charges);
    if (shortfall && shortfall->isPermanent) {
      throw ClusterError(shortfall->text + "; ask for less, or have the quota raised");
    }
    // Separate pods are refused at once and rolled back. A controller's pods are refused out of sight.
    if (shortfall && gang.separatePods) return;
    if (shortfall && startsNow) warn(shortfall->text + ", so it cannot start until other pods end");
    const auto doubled = hasPlaceholders ? shortfallOf(*quota, charges * 2) : std::nullopt;
    if (doubled && (doubled->isPermanent || startsNow)) {
      remarks_.whyNoGang = "with its placeholders " + doubled->text + "; have the quota raised";
    }
  });
}

std::vector<std::string> Preflight::finish(Guarantee& guarantee) {
  guarantee = remarks_.settle(guarantee);
  return std::move(remarks_.warnings);
}

}  // namespace gangline
