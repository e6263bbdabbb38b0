#include "submit/deletion.hpp"

#include <ranges>

#include "gangline/names.hpp"
#include "kube/owner_chain.hpp"
#include "manifest/text.hpp"
#include "reconcile/marks.hpp"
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

/// The labels that a gang's pods have.
struct PodLabels {
  GangKey key;
  std::set<std::string> groups;
};

PodLabels podLabelsOf(const ObservedGang& gang) {
  PodLabels labels{gang.key, {}};
  for (const auto& [id, object] : gang.objects) {
    const auto record = legibleRecordOf(object);
    if (record) labels.groups.insert(asLabelValue(record->group));
    if (isPod(object)) labels.groups.insert(labelOf(object, keys::group));
    if (id == gang.key.workload && record && !isPod(object) && !readStamp(object) &&
        !stemOf(object).empty()) {
      labels.key.workload.name = stemOf(object);
    }
  }
  return labels;
}

bool hasLivingOwners(const Json& pod, const Reader& reader) try {
  return std::ranges::none_of(readOwnerChain(pod, reader, controllerOf), isTerminating);
} catch (const Orphaned&) {
  return false;
}

/// Waits until the pods are gone, and the objects that were left terminating. Returns false at the deadline.
bool awaitDeletion(const ObservedGang& gang, const PodLabels& labels, const ClusterContext& cluster,
                   Deadline deadline) {
  const auto isLeft = [&](const Json& pod) {
    // All workloads from one rendering of a `generateName` label their pods alike.
    return labels.groups.contains(labelOf(pod, keys::group)) &&
           (labels.key == gang.key ||
            !hasLivingOwners(pod, ApiReader(cluster.client, &MissingRights::ignored())));
  };
  if (const auto left = labels.groups.empty() ? 0 : countPodsLeft(labels.key, isLeft, cluster, deadline);
      left > 0) {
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
  std::map<const ObservedGang*, PodLabels> deleted;
  for (ObservedGang& gang : found.gangs) {
    observeOtherUsers(gang, cluster);
    deleted.emplace(&gang, podLabelsOf(gang));
    Applier applier(cluster, {});
    reconcile({GangSpec::Phase::deleted}, gang, applier);
  }
  // As in kubectl, a name that is not found does not save the others.
  if (!options.ignoreNotFound) found.checkNoneIsMissing();
  const Deadline deadline = deadlineIn(options.timeout);
  return !options.wait || cluster.isDry() || std::ranges::all_of(deleted, [&](const auto& entry) {
    return awaitDeletion(*entry.first, entry.second, cluster, deadline);
  });
}

}  // namespace gangline
