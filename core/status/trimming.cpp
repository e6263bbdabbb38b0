#include "status/trimming.hpp"

#include <algorithm>

#include "kube/metadata.hpp"
#include "kube/snapshot.hpp"
#include "reconcile/gang_key.hpp"

namespace gangline {
namespace {

void keepInEach(Json& pod, const FieldPath& list, std::initializer_list<std::string_view> keys) {
  Json* elements = find(pod, list);
  if (elements == nullptr || !elements->is_array()) return;
  for (Json& element : *elements) {
    eraseKeysIf(element, {}, [&](const std::string& key) { return std::ranges::count(keys, key) == 0; });
  }
}

/// Of a pod's status, only a resize tells more about its size. The pod has been through `podUsageMask`.
Json trimmedToUsage(Json object) {
  if (!isPod(object)) return trimmed(std::move(object));
  const auto isResize = [](const Json& condition) {
    return textAt(condition, {"type"}).starts_with("PodResize");
  };
  if (std::ranges::none_of(listAt(object, {"status", "conditions"}), isResize)) {
    eraseKeysIf(object, {"status"}, [](const std::string& key) { return key != "phase"; });
  }
  return object;
}

}  // namespace

Json trimmed(Json object) {
  erase(object, FieldPath{"metadata", "managedFields"});
  erase(object, FieldPath::annotation("kubectl.kubernetes.io/last-applied-configuration"));
  if (textAt(object, {"kind"}) == "Node") erase(object, FieldPath{"status", "images"});
  if (!isPod(object)) return object;
  for (const char* list : {"containers", "initContainers"}) {
    keepInEach(object, {"spec", list}, {"name", "ports", "resources", "restartPolicy"});
  }
  for (const char* list : {"containerStatuses", "initContainerStatuses"}) {
    keepInEach(object, {"status", list}, {"allocatedResources", "name", "resources"});
  }
  if (isBound(object)) erase(object, FieldPath{"spec", "volumes"});
  keepInEach(object, {"status", "conditions"}, {"message", "reason", "status", "type"});
  return object;
}

const FieldMask& podUsageMask() {
  static const FieldMask kept = [] {
    FieldMask mask;
    mask.only({"metadata"},
              {"name", "namespace", "labels", "annotations", "ownerReferences", "deletionTimestamp"})
        .without(FieldPath::annotation("kubectl.kubernetes.io/last-applied-configuration"))
        .only({"metadata", "ownerReferences"}, {"apiVersion", "kind", "name", "controller"})
        .only({"spec"}, {"nodeName", "schedulerName", "priority", "hostNetwork", "affinity", "overhead",
                         "resources", "resourceClaims"})
        .only({"spec", "affinity"}, {"podAntiAffinity"})
        .only({"status"}, {"phase"})
        .only({"status", "conditions"}, {"type", "status", "reason"});
    for (const char* list : {"containers", "initContainers"})
      mask.only({"spec", list}, {"name", "ports", "resources", "restartPolicy"});
    for (const char* list : {"containerStatuses", "initContainerStatuses"})
      mask.only({"status", list}, {"allocatedResources", "name", "resources"});
    return mask;
  }();
  return kept;
}

std::unique_ptr<CachingReader> readSnapshots(const std::vector<std::string>& paths, PodDetail detail) {
  auto cache = paths.empty() ? nullptr : std::make_unique<CachingReader>(gangIndex);
  for (const auto& path : paths) {
    if (detail == PodDetail::usage) {
      readSnapshot(path, podUsageMask(), trimmedToUsage, *cache);
    } else {
      readSnapshot(path, maskOfManagedFields(), trimmed, *cache);
    }
  }
  return cache;
}

}  // namespace gangline
