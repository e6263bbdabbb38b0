#include "submit/inventory.hpp"

#include <algorithm>

#include "gang/keys.hpp"
#include "gangline/names.hpp"
#include "reconcile/marks.hpp"
#include "system/parallel.hpp"

namespace gangline {
namespace {

/// Those that gangline itself adds, or that an installed plugin says it does. They have no name.
std::set<ObjectId> kindsThatMatter(const PlannerConfig& config) {
  std::set<ObjectId> kinds = {{"", "Pod", "", ""}, {"", "ConfigMap", "", ""}};
  for (const auto& marks : config.marks) {
    kinds.insert(marks.addedKinds.begin(), marks.addedKinds.end());
  }
  return kinds;
}

/// Someone else's broken API must not keep capacity from being released.
std::vector<Resource> listableKinds(const ClusterContext& cluster, const std::set<ObjectId>& important) {
  auto [resources, failures] = cluster.client.served();
  for (const auto& [group, error] : failures) {
    if (std::ranges::count(important, group, &ObjectId::apiGroup) > 0) throw ApiError(error);
    cluster.reporter.warn(error.diagnostic());
  }
  std::erase_if(resources, [](const Resource& resource) {
    return !resource.namespaced || !resource.isStored || resource.kind == "Event";
  });
  return std::move(resources);
}

Json slimmed(Json object) {
  erase(object, FieldPath{"metadata", "managedFields"});
  if (!isPod(object)) return object;
  object["spec"] = {{"nodeName", textAt(object, {"spec", "nodeName"})}};
  object["status"] = {{"phase", textAt(object, {"status", "phase"})}};
  return object;
}

}  // namespace

std::vector<Holding> holdingsAmong(std::vector<Json> objects) {
  std::map<std::pair<ObjectId, std::string>, std::vector<Json>> byRun;
  for (auto& object : objects) {
    const auto record = legibleRecordOf(object);
    if (!record || (record->createdBy.empty() && !isPod(object))) continue;
    const std::string namespaceName = ObjectId::of(object).namespaceName;
    const ObjectId workload = record->workload.empty()
                                  ? looseGangOf(object)
                                  : ObjectId::fromReference(record->workload, namespaceName);
    byRun[{workload, record->group}].push_back(std::move(object));
  }
  std::vector<Holding> holdings;
  holdings.reserve(byRun.size());
  for (auto& [run, ofRun] : byRun) holdings.push_back({run.first, run.second, std::move(ofRun)});
  return holdings;
}

Inventory takeInventory(const ClusterContext& cluster, const std::string& namespaceName,
                        const std::string& labels) {
  const std::set<ObjectId> important = kindsThatMatter(cluster.config);
  const std::vector<Resource> resources = listableKinds(cluster, important);
  std::vector<std::vector<Json>> found(resources.size());
  Inventory inventory;
  MissingRights rights;
  forEachOnThreads(resources.size(), parallelRequests, [&](std::size_t i) {
    const Resource& resource = resources[i];
    try {
      cluster.client.list({resource, namespaceName, labels},
                          [&](Json object) { found[i].push_back(slimmed(std::move(object))); });
    } catch (const ApiError& error) {
      const bool matters =
          important.contains({std::string(apiGroupOf(resource.apiVersion)), resource.kind, "", ""});
      if (error.reason() != ApiError::Reason::denied) {
        if (matters) throw;
        cluster.reporter.warn(error.diagnostic());
      } else if (resource.display() == "pods") {
        inventory.podsDenied = error;
      } else if (matters) {
        rights.add(error);
      }
    }
  });
  if (const auto warning = rights.warning("objects may have been missed")) cluster.reporter.warn(*warning);
  std::vector<Json> objects;
  for (auto& ofKind : found) std::ranges::move(ofKind, std::back_inserter(objects));
  inventory.holdings = holdingsAmong(std::move(objects));
  return inventory;
}

}  // namespace gangline
