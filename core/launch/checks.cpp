#include "launch/checks.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "launch/quota.hpp"
#include "manifest/text.hpp"

namespace gangline {
namespace {

Fact dryRunOf(const Plan& plan, const Checks& checks) {
  Fact fact;
  if (plan.workload.empty()) return fact;
  try {
    checks.rights.attempt(
        [&] { fact = {{}, Fact::State::found, checks.site.client.tryCreate(plan.workload.front())}; });
  } catch (const ApiError& error) {
    // It may exist already, or need its group to. If the refusal is real, creating it will meet it.
    if (error.reason() == ApiError::Reason::noAnswer) throw;
  }
  return fact;
}

Inspection inspectOnce(const Step& step, const Gang& gang, const std::vector<Fact>& facts) {
  try {
    return step.inspect(gang, facts);
  } catch (const Error& error) {
    // What a plugin refuses here is the state of the cluster.
    throw Error(error.diagnostic(),
                error.cause() == Error::Cause::input ? Error::Cause::cluster : error.cause());
  }
}

}  // namespace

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

Fact Checks::lookUp(const ObjectId& id) const {
  const Client& client = site.client;
  const auto resource = client.findResource(id.apiGroup, id.kind);
  Fact fact{id};
  if (!resource) return fact;
  for (const auto& object : fresh) {
    ObjectId given = ObjectId::of(object.value);
    if (!resource->namespaced) given.namespaceName = id.namespaceName;
    if (given == id) return {id, Fact::State::found, object.value};
  }
  rights.attempt([&] {
    auto object = client.get(id);
    fact.state = object ? Fact::State::found : Fact::State::missing;
    if (object) fact.object = std::move(*object);
  });
  return fact;
}

void Checks::ofQuotas(const Plan& plan, bool usesPlaceholders, Remarks& remarks) const {
  const Gang& gang = plan.gang;
  const bool startsNow = !gang.suspended && gang.lifetime != Lifetime::recurring;
  const auto check = [&](const Json& quota) {
    const auto shortfall = shortfallOf(quota, gang);
    if (shortfall && shortfall->isPermanent) {
      throw Error({shortfall->text + "; ask for less, or have the quota raised"}, Error::Cause::cluster);
    }
    // Separate pods are refused at once and rolled back. A controller's are refused out of sight.
    if (shortfall && gang.separatePods) return;
    if (shortfall && startsNow) {
      remarks.warnings.push_back(shortfall->text + ", so it cannot start until other pods end");
    }
    const auto doubled = usesPlaceholders && plan.guarantee.level != Guarantee::Level::none
                             ? shortfallOf(quota, gang, 2)
                             : std::nullopt;
    if (doubled && (doubled->isPermanent || startsNow)) {
      remarks.whyNoGang = "with its placeholders " + doubled->text + "; have the quota raised";
    }
  };
  const auto quotas = site.client.findResource("", "ResourceQuota");
  if (quotas) rights.attempt([&] { site.client.list({*quotas, gang.namespaceName}, check); });
}

void Checks::byPlugin(const Step& step, const Plan& plan, Remarks& remarks) const {
  constexpr std::size_t mostFacts = 100;
  std::vector<Fact> facts;
  for (;;) {
    const Inspection inspection = inspectOnce(step, plan.gang, facts);
    const std::size_t known = facts.size();
    for (const auto& id : inspection.needs) {
      if (std::ranges::count(facts, id, &Fact::id) > 0) continue;
      if (facts.size() == mostFacts) {
        throw Error({fmt::format("plugin {} asks for more than {} objects", step.name, mostFacts)},
                    Error::Cause::plugin);
      }
      facts.push_back(id == ObjectId() ? dryRunOf(plan, *this) : lookUp(id));
    }
    if (facts.size() > known) continue;
    for (const auto& warning : inspection.warnings) remarks.warnings.push_back(step.name + ": " + warning);
    if (!inspection.whyNoGang.empty()) remarks.whyNoGang = inspection.whyNoGang;
    return;
  }
}

}  // namespace gangline
