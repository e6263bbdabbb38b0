#include "submit/inventory.hpp"

#include <fmt/core.h>

#include "reconcile/marks.hpp"
#include "system/parallel.hpp"

namespace gangline {
namespace {

Json slimmed(Json object, const ClusterContext& cluster) {
  if (!legibleRecordOf(object)) {
    const ObjectId id = ObjectId::of(object);
    if (hasRecord(object)) {
      cluster.reporter.warn(
          {fmt::format("{} in {} is left alone, since its annotation {} is damaged or from a later release",
                       id.display(), id.namespaceName, keys::applied)});
    }
    return nullptr;
  }
  if (!isPod(object)) return object;
  if (!hasOwnRecord(object)) return nullptr;
  eraseKeysIf(object, {"metadata", "annotations"},
              [&](const std::string& key) { return !isOwnKey(FieldPath::annotation(key), cluster.config); });
  return onlyFields(object, {{"apiVersion"},
                             {"kind"},
                             {"metadata"},
                             {"spec", "nodeName"},
                             gatePath().parent(),
                             {"status", "phase"}});
}

}  // namespace

Inventory::Inventory(const ClusterContext& cluster, const std::string& namespaceName,
                     const std::string& labels) {
  std::set<ObjectId> important = cluster.config.addedKinds();
  important.insert({podKind(), {"", "ConfigMap", "", ""}});

  // Someone else's broken API must not keep capacity from being released.
  const ServedResources served = cluster.client.served();
  for (const auto& [group, error] : served.failures) {
    if (std::ranges::count(important, group, &ObjectId::apiGroup) > 0) throw ApiError(error);
    cluster.reporter.warn(error.diagnostic());
  }

  MissingRights rights;
  std::mutex mutex;
  forEachOnThreads(served.resources.size(), parallelRequests, [&](std::size_t i) {
    const Resource& resource = served.resources[i];
    if (!resource.namespaced || !resource.isStored || resource.kind == "Event") return;
    const ObjectId kind{std::string(apiGroupOf(resource.apiVersion)), resource.kind, "", ""};
    const ListOptions members{.apiGroup = kind.apiGroup,
                              .kind = kind.kind,
                              .namespaceName = namespaceName,
                              .labels = labels,
                              .isOptional = !important.contains(kind)};
    try {
      cache_.load(ApiReader(cluster.client, kind == podKind() ? nullptr : &rights), members,
                  [&](Json object) { return slimmed(std::move(object), cluster); });
    } catch (const ApiError& error) {
      if (error.reason() == ApiError::Reason::denied) {
        podsDenied_ = error;
      } else if (members.isOptional) {
        cluster.reporter.warn(error.diagnostic());
      } else {
        throw;
      }
    }
    const std::scoped_lock lock(mutex);
    if (cache_.storeOf(kind.apiGroup, kind.kind).size() > 0) kinds_.insert(kind);
  });
  if (const auto warning = rights.warning("objects may have been missed")) cluster.reporter.warn(*warning);
  keys_ = listGangKeys(cache_, kinds_);
}

}  // namespace gangline
