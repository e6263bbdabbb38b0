#include "submit/garbage_collection.hpp"

#include <deque>

#include "manifest/text.hpp"
#include "reconcile/marks.hpp"
#include "reconcile/reconcile.hpp"
#include "submit/inventory.hpp"

namespace gangline {
namespace {

/// A gate that has outlived the grace period was left by a webhook that is gone. The pod's group will never
/// come, so the pod also loses the labels and annotations that name it.
GangSpec withGatedPods(GangSpec spec, const ObservedGang& observed) {
  for (const Json* pod : observed.livePods()) {
    if (!isGated(*pod)) continue;
    Parsed original{*pod, Origin::named(ObjectId::of(*pod).display())};
    erase(original.value, FieldPath::label(keys::served));
    takeBack(original);
    // Only single keys are patched, so a mapping that has lost them all must stay.
    for (const char* map : {"labels", "annotations"}) original.value["metadata"].emplace(map, Json::object());
    spec.gated.push_back({*pod, std::move(original.value), "no webhook has sized it"});
  }
  return spec;
}

void collect(const GangSpec& spec, ObservedGang& gang, const ClusterContext& cluster) {
  Applier applier(cluster, {});
  reconcile(withGatedPods(spec, gang), gang, applier);
  for (const GatedPod& gated : applier.outcome().ungated) {
    cluster.reporter.change({Change::Verb::configured, gated.pod, gang.key.workload.display(),
                             "gate removed, since " + gated.whyUnsized});
  }
}

}  // namespace

void collectGarbageIn(const std::string& namespaceName, Duration grace, const ClusterContext& cluster) {
  // Groups are read before their users, so that a workload that comes meanwhile is seen.
  const Inventory inventory(cluster, namespaceName, std::string(keys::group));
  if (const auto& denial = inventory.podsDenied()) throw ApiError(*denial);
  const GangSpec spec{.idleSince = cluster.client.now() - std::chrono::ceil<std::chrono::seconds>(grace),
                      .sizingTimeout = grace};

  // Finding the users takes a list of every workload, so it is done only for gangs that would be released
  // without any.
  std::deque<ObservedGang> suspects;
  std::map<std::string, std::vector<ObservedGang*>> byNamespace;
  for (const GangKey& key : inventory.keys()) {
    ObservedGang gang = inventory.observe(key);
    const bool hasGatedPods =
        std::ranges::any_of(gang.livePods(), [](const Json* pod) { return isGated(*pod); });
    if (!hasGatedPods && desired(spec, gang, cluster.config).obsolete.empty()) continue;
    byNamespace[key.workload.namespaceName].push_back(&suspects.emplace_back(std::move(gang)));
  }

  // One group that cannot be released must not keep the others, run after run.
  std::size_t failures = 0;
  const auto attempt = [&](const std::string& subject, const std::function<void()>& work) {
    try {
      work();
      return true;
    } catch (const ApiError& error) {
      if (error.httpStatus() == 0) throw;
      const bool hasChanged = error.reason() == ApiError::Reason::conflict;
      cluster.reporter.warn(hasChanged
                                ? Diagnostic{subject + " changed meanwhile, so it is left for the next time"}
                                : error.diagnostic());
      failures += hasChanged ? 0 : 1;
      return false;
    }
  };
  MissingRights rights;
  for (const auto& entry : byNamespace) {
    if (!attempt(entry.first,
                 [&] { observeUsers(ApiReader(cluster.client, &rights), entry.second, cluster.config); })) {
      continue;
    }
    for (ObservedGang* gang : entry.second) {
      attempt(gang->key.workload.display(), [&] { collect(spec, *gang, cluster); });
    }
  }
  if (const auto warning = rights.warning("the groups of some kinds are kept")) {
    cluster.reporter.warn(*warning);
  }
  if (failures > 0) {
    throw Error({"not all was released, after " + counted(failures, "failure")}, Error::Cause::cluster);
  }
}

}  // namespace gangline
