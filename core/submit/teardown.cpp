#include "submit/teardown.hpp"

#include <fmt/core.h>

#include "gang/keys.hpp"
#include "reconcile/marks.hpp"

namespace gangline {
namespace {

struct PodGroupName {
  std::string scheduler;
  std::string namespaceName;
  std::string name;
  bool isUsers;

  friend auto operator<=>(const PodGroupName&, const PodGroupName&) = default;
};

/// Those of separate pods, and those for which a scheduler's plugin added an object.
std::set<PodGroupName> groupsAmong(const std::vector<Json>& objects) {
  std::set<PodGroupName> groups;
  for (const auto& object : objects) {
    const auto record = legibleRecordOf(object);
    if (!record || record->scheduler == noScheduler) continue;
    if (!isPod(object) && record->createdBy != record->scheduler) continue;
    const std::string labelled(textAt(object, FieldPath::label(keys::group)));
    groups.insert({record->scheduler, ObjectId::of(object).namespaceName,
                   record->isUserGroup || labelled.empty() ? record->group : labelled, record->isUserGroup});
  }
  return groups;
}

/// Adds the schedulers' finalizers to `observed`, and returns the objects that they name.
std::vector<ObjectId> askSchedulers(const std::set<PodGroupName>& groups,
                                    const std::set<PodGroupName>& spared, Observed& observed,
                                    const ClusterContext& cluster) {
  std::vector<ObjectId> kept;
  std::set<std::string> unavailable;
  for (const auto& group : groups) {
    if (unavailable.contains(group.scheduler)) continue;
    try {
      const Release release =
          cluster.config.scheduler(group.scheduler).release(group.namespaceName, group.name);
      observed.finalizers.insert(release.finalizers.begin(), release.finalizers.end());
      // Other workloads may be in a group of the user's.
      if (group.isUsers || spared.contains(group)) continue;
      kept.insert(kept.end(), release.objects.begin(), release.objects.end());
    } catch (const Error& error) {
      unavailable.insert(group.scheduler);
      cluster.reporter.warn({fmt::format("what {} itself keeps for the gang is not released: {}",
                                         group.scheduler, error.what())});
    }
  }
  return kept;
}

}  // namespace

Observed condemn(std::vector<Json> objects, const ClusterContext& cluster, const std::vector<Json>& staying) {
  Observed observed;
  const auto add = [&](Stage stage, Json object) {
    const ObjectId id = ObjectId::of(object);
    observed.objects.try_emplace(id, Sighting{stage, std::move(object), Sighting::Standing::condemned});
  };
  std::vector<ObjectId> kept = askSchedulers(groupsAmong(objects), groupsAmong(staying), observed, cluster);
  for (auto& object : objects) {
    const Stage stage = stageOf(object);
    add(stage, std::move(object));
  }

  std::erase_if(kept, [&](const ObjectId& id) { return observed.objects.contains(id); });
  MissingRights rights;
  for (auto& object : gather(kept, cluster.client, rights).objects) add(Stage::before, std::move(object));
  if (const auto warning = rights.warning("the scheduler is left to release the gang by itself")) {
    cluster.reporter.warn(*warning);
  }
  return observed;
}

std::vector<Json> tearDown(std::vector<Json> objects, const ClusterContext& cluster, const std::string& gang,
                           const std::string& note, const std::vector<Json>& staying) {
  Applier applier(cluster, condemn(std::move(objects), cluster, staying), gang, note);
  applier.reach({});
  std::vector<Json> lingering;
  for (const auto& [id, seen] : applier.observed().objects) lingering.push_back(seen.object);
  return lingering;
}

}  // namespace gangline
