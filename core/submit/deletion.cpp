#include "submit/deletion.hpp"

#include <ranges>

#include "gangline/names.hpp"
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
  MissingRights rights;
  observeUsers(ApiReader(cluster.client, &rights), {&gang}, cluster.config, isExempt);
}

}  // namespace

bool deleteGangs(const std::vector<ObjectId>& names, const DeleteOptions& options,
                 const ClusterContext& cluster) {
  FoundGangs found = findGangs(names, cluster);
  // Each deleted gang, and the groups that its pods are labelled with.
  std::map<const ObservedGang*, std::set<std::string>> deleted;
  for (ObservedGang& gang : found.gangs) {
    observeOtherUsers(gang, cluster);
    std::set<std::string>& groups = deleted[&gang];
    for (const auto& [id, object] : gang.objects) {
      if (const auto record = legibleRecordOf(object)) groups.insert(asLabelValue(record->group));
      if (isPod(object)) groups.insert(labelOf(object, keys::group));
    }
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
