#include "submit/probe.hpp"

#include "gang/keys.hpp"
#include "manifest/tree.hpp"
#include "pipeline/conflicts.hpp"

namespace gangline {
namespace {

/// A StatefulSet, for one, adds volumes that its template only mounts.
void standInForVolumes(Json& pod) {
  std::set<std::string> missing;
  for (const char* list : {"initContainers", "containers"}) {
    for (const auto& container : listAt(pod, {"spec", list})) {
      for (const char* uses : {"volumeMounts", "volumeDevices"}) {
        for (const auto& use : listAt(container, {uses})) missing.emplace(textAt(use, {"name"}));
      }
    }
  }
  for (const auto& volume : listAt(pod, {"spec", "volumes"})) {
    missing.erase(std::string(textAt(volume, {"name"})));
  }
  for (const auto& name : missing) {
    if (Json* volume = reach(pod, {"spec", "volumes", "-"})) {
      *volume = {{"name", name}, {"persistentVolumeClaim", {{"claimName", name}}}};
    }
  }
}

/// An operator fills in the images of its own containers.
void standInForImages(Json& pod) {
  for (const char* list : {"initContainers", "containers"}) {
    if (Json* containers = find(pod, {"spec", list})) {
      for (auto& container : *containers) {
        if (textAt(container, {"image"}).empty()) member(container, "image") = "unknown";
      }
    }
  }
}

}  // namespace

Json probeFor(const InputGang& gang, std::size_t role, const PlannerConfig& config) {
  const Workload& workload = gang.workload();
  const Gang& planned = gang.draft.gang;
  const Json pod = workload.completed(role, planned.roles[role].pods.front());
  Json probe = {{"apiVersion", "v1"}, {"kind", "Pod"}};
  probe["metadata"] = {{"generateName", planned.roles[role].name + "-"},
                       {"namespace", planned.namespaceName}};
  for (const FieldPath& path : {FieldPath{"metadata", "labels"}, {"metadata", "annotations"}, {"spec"}}) {
    if (const Json* value = find(pod, path)) assign(probe, path, *value);
  }
  erase(probe, FieldPath::label(keys::group));
  assign(probe, FieldPath::annotation(keys::skip), "true");
  if (const Scheduler* scheduler = gang.request.intake.scheduler) removeOwnKeys(probe, *scheduler, config);
  if (!planned.separatePods) standInForVolumes(probe);
  if (!workload.operated.empty()) {
    standInForImages(probe);
    // With these labels the operator's webhook would take the probe for one of its own pods, and refuse it.
    for (const auto& label : workload.operated[role].ownLabels.items()) {
      erase(probe, FieldPath::label(label.key()));
    }
  }
  return probe;
}

}  // namespace gangline
