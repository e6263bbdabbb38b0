// Pods that no controller makes.

#include <map>
#include <set>

#include <fmt/core.h>

#include "kinds/readers.hpp"
#include "manifest/limits.hpp"
#include "manifest/text.hpp"
#include "manifest/tree.hpp"

namespace gangline {
namespace {

/// A role has one size, so further shapes under one name become further roles.
void sortIntoRoles(Workload& workload) {
  auto& roles = workload.gang.roles;
  std::map<std::pair<std::string, std::string>, std::size_t> roleOfShape;
  std::set<std::string> names;
  for (std::size_t index = 0; index < workload.objects.size(); ++index) {
    const Field pod = workload.objects[index].root();
    PodSize size = checkPod(pod);
    const std::string name = roleNameOf(pod);
    const auto [entry, isNew] = roleOfShape.try_emplace({name, shapeOf(pod["spec"].json())}, roles.size());
    if (isNew) {
      if (roles.size() == limits::roles) {
        pod.fail(fmt::format("the gang has more than {} shapes of pod; split it", limits::roles));
      }
      roles.push_back({.name = unusedRoleName(name, names), .pods = {}, .size = std::move(size)});
      workload.podPlaces.emplace_back();
    }
    roles[entry->second].pods.push_back(pod.json());
    workload.podPlaces[entry->second].push_back({index, {}});
  }
  for (auto& role : roles) {
    role.replicas = role.minAvailable = static_cast<int>(role.pods.size());
    role.counting.push_back(counted(role.pods.size(), "pod") + " of this shape in the input");
  }
  workload.gang.separatePods = true;
}

}  // namespace

std::string shapeOf(const Json& spec) {
  const auto keep = [](Json& shape, const Json& from, std::initializer_list<const char*> fields) {
    for (const char* field : fields) {
      if (const Json* value = child(from, field)) shape[field] = *value;
    }
  };
  Json shape = Json::object();
  keep(shape, spec,
       {"affinity", "nodeSelector", "overhead", "priorityClassName", "resourceClaims", "resources",
        "runtimeClassName", "tolerations", "topologySpreadConstraints"});
  for (const char* list : {"containers", "initContainers"}) {
    if (child(spec, list) == nullptr) continue;
    for (const auto& container : spec[list]) {
      keep(shape[list].emplace_back(), container, {"resources", "restartPolicy"});
    }
  }
  return canonicalText(shape);
}

Workload readPod(Parsed object) {
  Workload workload = beginWorkload(std::move(object));
  sortIntoRoles(workload);
  return workload;
}

bool podHasEnded(const Json& pod) {
  const std::string_view phase = textAt(pod, {"status", "phase"});
  return phase == "Succeeded" || phase == "Failed";
}

Workload readLoosePods(std::vector<Parsed> pods, std::string name) {
  Workload workload = beginWorkload(std::move(pods.front()));
  for (std::size_t i = 1; i < pods.size(); ++i) {
    workload.objects.push_back(std::move(beginWorkload(std::move(pods[i])).objects.front()));
  }
  workload.gang.name = std::move(name);
  workload.naming = Workload::Naming::shared;
  sortIntoRoles(workload);
  return workload;
}

}  // namespace gangline
