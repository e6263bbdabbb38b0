#include "submit/deletion.hpp"

#include <ranges>

#include "gangline/names.hpp"
#include "manifest/text.hpp"
#include "reconcile/marks.hpp"
#include "reconcile/owners.hpp"
#include "reconcile/reconcile.hpp"
#include "reconcile/release.hpp"
#include "submit/gang_lookup.hpp"
#include "submit/wait.hpp"

namespace gangline {
namespace {

/// Finds out whether another workload was created from the same rendering.
void observeOtherUsers(ObservedGang& gang, const ClusterContext& cluster) {
  if (std::ranges::none_of(gang.objects | std::views::values, isRenderedForGroup)) return;
  std::set<std::string_view> uids;
  for (const auto& [id, object] : gang.objects) uids.insert(uidOf(object));
  // What the workload has made, itself or through its pods, goes with it. Other pods count through their
  // owners, and so do an operator's parts, such as the Jobs of a TrainJob's JobSet.
  const auto isExempt = [&](const Json& object) {
    const Json* controller = controllerOf(object);
    const Kind* maker = controller != nullptr ? cluster.kinds().kindOf(*controller) : nullptr;
    if (maker != nullptr && !maker->makesGangs) return true;
    return uids.contains(uidOf(object)) || std::ranges::any_of(ownersOf(object), [&](const Json& owner) {
             return isPod(object) || uids.contains(textAt(owner, {"uid"})) ||
                    textAt(owner, {"kind"}) == "Pod";
           });
  };

  observeUsers(ApiReader(cluster.client, &MissingRights::ignored()), {&gang}, cluster.config, isExempt);
}

/// Some of the pods that have the label of `key`.
struct PodSet {
  GangKey key;
  std::function<bool(const Json&)> includes;
};

/// A pod whose owners are gone or hidden may, unless it is plainly a sibling's.
bool mayBelongTo(const Json& workload, const Json& pod, const Reader& api, const Kinds& kinds) try {
  return std::ranges::count(ownerChainOf(pod, kinds, api), uidOf(workload), uidOf) > 0;
} catch (const Orphaned&) {
  return textAt(*knownOwnerOf(pod, kinds), {"kind"}) != textAt(workload, {"kind"});
}

/// All workloads from one rendering of a `generateName` label their pods with the stem. Only their owners
/// tell those pods apart, so they are read before the deletion.
PodSet podsOfGenerated(const Json& workload, const ClusterContext& cluster) {
  GangKey key{ObjectId::of(workload)};
  key.workload.name = stemOf(workload);
  std::map<std::string, bool> leadsToWorkload = {{std::string(uidOf(workload)), true}};
  const auto ownerOf = [](const Json& pod) {
    const Json* owner =
        hasController(pod) || ownersOf(pod).empty() ? controllerOf(pod) : &ownersOf(pod).front();
    return std::string(owner != nullptr ? textAt(*owner, {"uid"}) : "");
  };
  const ApiReader api(cluster.client, &MissingRights::ignored());
  api.list({"", "Pod", key.workload.namespaceName, key.selector()}, [&](const Json& pod) {
    const auto [owner, isNew] = leadsToWorkload.try_emplace(ownerOf(pod));
    if (isNew) owner->second = mayBelongTo(workload, pod, api, cluster.kinds());
  });
  return {key, [=](const Json& pod) {
            return leadsToWorkload.contains(ownerOf(pod)) && leadsToWorkload.at(ownerOf(pod));
          }};
}

std::vector<PodSet> podsToAwait(const ObservedGang& gang, const ClusterContext& cluster) {
  std::vector<PodSet> sets;
  std::set<std::string> groups;
  for (const auto& [id, object] : gang.objects) {
    if (const auto record = legibleRecordOf(object)) groups.insert(asLabelValue(record->group));
    if (isPod(object)) {
      groups.insert(labelOf(object, keys::group));
    } else if (id == gang.key.workload && !stemOf(object).empty()) {
      sets.push_back(podsOfGenerated(object, cluster));
    }
  }
  if (groups.empty()) return sets;
  sets.push_back(
      {gang.key, [groups](const Json& pod) { return groups.contains(labelOf(pod, keys::group)); }});
  return sets;
}

/// Waits until the pods are gone, and the objects that were left terminating. Returns false at the deadline.
bool awaitDeletion(const ObservedGang& gang, const std::vector<PodSet>& pods, const ClusterContext& cluster,
                   Deadline deadline) {
  for (const auto& [key, includes] : pods) {
    const std::size_t left = countPodsLeft(key, includes, cluster, deadline);
    if (left == 0) continue;
    cluster.reporter.warn({gang.key.workload.display() + " still has " + counted(left, "pod") +
                           "; look at their nodes and finalizers"});
    return false;
  }
  return std::ranges::all_of(gang.objects | std::views::values, [&](const Json& object) {
    return isPod(object) || !isTerminating(object) || awaitGone(cluster.client, object, deadline);
  });
}

}  // namespace

bool deleteGangs(const std::vector<ObjectId>& names, const DeleteOptions& options,
                 const ClusterContext& cluster) {
  FoundGangs found = findGangs(names, cluster);
  std::map<const ObservedGang*, std::vector<PodSet>> awaited;
  for (ObservedGang& gang : found.gangs) {
    observeOtherUsers(gang, cluster);
    if (options.wait && !cluster.isDry()) awaited.emplace(&gang, podsToAwait(gang, cluster));
    Applier applier(cluster, {});
    reconcile({GangSpec::Phase::deleted}, gang, applier);
  }
  // As in kubectl, a name that is not found does not save the others.
  if (!options.ignoreNotFound) found.checkNoneIsMissing();
  const Deadline deadline = deadlineIn(options.timeout);
  return std::ranges::all_of(awaited, [&](const auto& entry) {
    return awaitDeletion(*entry.first, entry.second, cluster, deadline);
  });
}

}  // namespace gangline
