#include "submit/preflight.hpp"

#include <fmt/core.h>

#include "capacity/quota.hpp"
#include "manifest/text.hpp"

namespace gangline {

std::string chooseGroupVersion(const Scheduler& scheduler, const Client& client) {
  const SchedulerTraits& traits = scheduler.traits;
  if (traits.groupKind.empty()) return "";
  for (const auto& version : traits.groupVersions) {
    if (client.findVersion(traits.apiVersionOf(version), traits.groupKind)) return version;
  }
  const std::string& plugin = scheduler.step.name;
  const auto served = client.findResource(traits.groupApiGroup, traits.groupKind);
  if (served && traits.groupVersions.empty()) return "";
  throw Error(
      {served
           ? fmt::format(
                 "the cluster serves {} as {}, and the {} plugin knows only {}; upgrade the older of the two",
                 traits.groupKind, served->apiVersion, plugin, join(traits.groupVersions))
           : fmt::format("the cluster does not serve {} in {}; install {} with its CRDs, or choose another "
                         "scheduler with --scheduler",
                         traits.groupKind, traits.groupApiGroup, plugin)},
      Error::Cause::cluster);
}

Fact factOf(const ObjectId& id, const Client& client, MissingRights& rights) {
  Fact fact;
  if (!client.findResource(id.apiGroup, id.kind)) return fact;
  rights.attempt([&] {
    auto object = client.get(id);
    fact = object ? Fact{Fact::State::found, std::move(*object)} : Fact{Fact::State::missing};
  });
  return fact;
}

Fact Checks::lookUp(const ObjectId& id) const {
  const Client& client = cluster.client;
  const auto resource = client.findResource(id.apiGroup, id.kind);
  if (!resource) return {};
  for (const auto& object : fresh) {
    ObjectId given = ObjectId::of(object.value);
    if (!resource->namespaced) given.namespaceName = id.namespaceName;
    if (given == id) return {Fact::State::found, object.value};
  }
  return factOf(id, client, rights);
}

std::optional<Json> Checks::userGroupOf(const InputGang& gang) const {
  const Scheduler* scheduler = gang.request.intake.scheduler;
  const Gang& draft = gang.draft.gang;
  if (scheduler == nullptr || scheduler->traits.groupKind.empty() || !draft.userGroup ||
      draft.userGroup->object) {
    return std::nullopt;
  }
  Fact group = lookUp(
      {scheduler->traits.groupApiGroup, scheduler->traits.groupKind, draft.namespaceName, draft.group});
  return group.state == Fact::State::found ? std::optional(std::move(group.object)) : std::nullopt;
}

Fact Checks::dryRunOf(const Plan& plan) const {
  Fact fact;
  if (plan.workload.empty()) return fact;
  try {
    rights.attempt([&] { fact = {Fact::State::found, cluster.client.tryCreate(plan.workload.front())}; });
  } catch (const ApiError& error) {
    // It may exist already, or need its group to. If the refusal is real, creating it will meet it.
    if (error.reason() == ApiError::Reason::noAnswer) throw;
  }
  return fact;
}

void Checks::ofQuotas(const Plan& plan, bool usesPlaceholders, Remarks& remarks) const {
  const Gang& gang = plan.gang;
  const bool startsNow = !gang.suspended && gang.lifetime != Lifetime::recurring;
  const ResourceList charges = chargesOf(gang);
  const auto check = [&](const Json& object) {
    const auto quota = readResourceQuota(object);
    if (!quota) return;
    const auto shortfall = shortfallOf(*quota, charges);
    if (shortfall && shortfall->isPermanent) {
      throw Error({shortfall->text + "; ask for less, or have the quota raised"}, Error::Cause::cluster);
    }
    // Separate pods are refused at once and rolled back. A controller's are refused out of sight.
    if (shortfall && gang.separatePods) return;
    if (shortfall && startsNow) {
      remarks.warnings.push_back(shortfall->text + ", so it cannot start until other pods end");
    }
    const auto doubled = usesPlaceholders && plan.guarantee.level != Guarantee::Level::none
                             ? shortfallOf(*quota, charges * 2)
                             : std::nullopt;
    if (doubled && (doubled->isPermanent || startsNow)) {
      remarks.whyNoGang = "with its placeholders " + doubled->text + "; have the quota raised";
    }
  };
  const auto quotas = cluster.client.findResource("", "ResourceQuota");
  if (quotas) rights.attempt([&] { cluster.client.list({*quotas, gang.namespaceName}, check); });
}

void Checks::byPlugin(const Step& step, const Plan& plan, Remarks& remarks) const {
  const Informant informant{[this](const ObjectId& id) { return lookUp(id); },
                            [&] { return dryRunOf(plan); }};
  inspect(step, plan.gang, informant, remarks);
}

}  // namespace gangline
