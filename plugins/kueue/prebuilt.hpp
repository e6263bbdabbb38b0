// A gang whose first pods create the others. A plain pod group would wait for pods that cannot exist yet, so
// a Workload that is made ahead of them has the quota for all. Kueue ends such a Workload when it gets one
// pod too many, such as a replacement for one that is still stopping. So the pods are created outside it, and
// `gangline serve` lets them join. Without `serve`, each pod is admitted on its own.
#pragma once

#include <algorithm>
#include <string>

#include <gangline/sdk/status.hpp>

#include "pod_group.hpp"

namespace kueue {

inline constexpr const char* priorityOption = "priority";
inline constexpr const char* managedKey = "kueue.x-k8s.io/managed";
inline constexpr const char* prebuiltKey = "kueue.x-k8s.io/prebuilt-workload-name";
inline constexpr const char* workloadFinalizer = "kueue.x-k8s.io/resource-in-use";

/// With this annotation Kueue gates a pod whoever owns it, and then ignores it until it has `managedKey`.
inline void holdPods(const Role& role, const Editor& pods) {
  pods.set(annotation("kueue.x-k8s.io/pod-suspending-parent"), "gangline");
  pods.set(annotation("kueue.x-k8s.io/role-hash"), role.name);
}

inline Scheduler::Joining joiningOf(const Gang& gang) {
  Scheduler::Joining joining;
  joining.metadata["labels"] = {{managedKey, "true"}, {groupKey, gang.group}, {prebuiltKey, gang.group}};
  // Kueue evicts a group that has fewer pods than its count. And unless the group is serving, it takes the
  // first pod that succeeds for the end of the work.
  joining.metadata["annotations"] = {{countKey, "1"}, {"kueue.x-k8s.io/pod-group-serving", "true"}};
  for (const auto& role : gang.roles) {
    joining.countFields[role.name] = spec("podSets") / ("[name=" + role.name + "]") / "count";
  }
  return joining;
}

/// What Kueue needs of a pod to charge it, and to choose its flavor.
inline Json podSetOf(const Role& role) {
  Json container = {{"name", role.name}, {"resources", {{"requests", role.requests}}}};
  for (const Json& claim : listAt(role.pod, spec("resourceClaims"))) {
    container["resources"]["claims"].push_back({{"name", textAt(claim, Path("/name"))}});
  }
  Json pod = {{"containers", Json::array({container})}};
  for (const char* field : {"nodeSelector", "tolerations", "affinity", "resourceClaims"}) {
    if (const Json& value = valueAt(role.pod, spec(field)); !value.empty()) pod[field] = value;
  }
  return {{"name", role.name},
          {"count", role.firstWave > 0 ? role.replicas : role.minAvailable},
          {"template", {{"spec", pod}}}};
}

inline Json prebuiltWorkload(const Context& context) {
  const Gang& gang = context.gang;
  Json podSets = Json::array();
  for (const auto& role : gang.roles) {
    if (role.minAvailable > 0) podSets.push_back(podSetOf(role));
  }
  // Kueue matches them with the pods' roles in this order.
  std::ranges::sort(podSets.get_ref<Json::array_t&>(), {},
                    [](const Json& set) { return textAt(set, Path("/name")); });

  // It has no finalizer, with which Kueue would delete a finished driver together with it.
  Json workload = {{"apiVersion", gang.groupApiVersion},
                   {"kind", "Workload"},
                   {"metadata", {{"name", gang.group}}},
                   {"spec", {{"queueName", gang.queue}, {"podSets", podSets}}}};
  workload[annotation("kueue.x-k8s.io/is-group-workload")] = "true";

  if (context.options.contains(priorityOption)) workload[spec("priority")] = context.options[priorityOption];
  if (gang.priority) workload[spec("priority")] = *gang.priority;
  return workload;
}

inline void inspectPrebuilt(const Context& context, const Cluster& cluster) {
  const Gang& gang = context.gang;
  const bool hasDeployment = gang.kind == "FlinkDeployment" || gang.kind == "Deployment";
  if (hasDeployment && gang.queue != "default" &&
      cluster.find({apiGroup, "LocalQueue", "default"}).state == Lookup::State::found) {
    context.warn(
        "Kueue moves the JobManagers to the LocalQueue default, since their Deployment names no queue; "
        "rename that queue");
  }
}

}  // namespace kueue
