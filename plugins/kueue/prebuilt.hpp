#pragma once

// A gang whose first pods create the others. A plain pod group would wait for pods that cannot exist yet, so
// only the first are members, and a Workload that is made ahead of them has the quota for all. The later pods
// have no Kueue keys: Kueue passes over those that a member owns, and ends a Workload that gets one too many.

#include <algorithm>
#include <string>

#include "pod_group.hpp"

namespace kueue {

inline constexpr const char* priorityOption = "priority";
inline constexpr const char* workloadFinalizer = "kueue.x-k8s.io/resource-in-use";

/// The pods that are members: all of each role that comes first, spare ones too.
inline int countOfMembers(const Gang& gang) {
  int count = 0;
  for (const auto& role : gang.roles) count += role.firstWave > 0 ? role.replicas : 0;
  return count;
}

inline void joinPrebuilt(const Gang& gang, const Role& role, const Editor& pods) {
  joinGroup(pods, gang.group, countOfMembers(gang), role);
  pods.set(label("kueue.x-k8s.io/prebuilt-workload-name"), gang.group);
}

/// What Kueue needs of a pod to charge it, and to choose its flavor.
inline Json podSetOf(const Role& role) {
  const Json container = {{"name", role.name}, {"resources", {{"requests", role.requests}}}};
  Json pod = {{"containers", Json::array({container})}};
  for (const char* field : {"nodeSelector", "tolerations", "affinity"}) {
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

  Json workload = {{"apiVersion", gang.groupApiVersion},
                   {"kind", "Workload"},
                   {"metadata", {{"name", gang.group}, {"finalizers", Json::array({workloadFinalizer})}}},
                   {"spec", {{"queueName", gang.queue}, {"podSets", podSets}}}};
  workload[annotation("kueue.x-k8s.io/is-group-workload")] = "true";
  // An active Workload would hold the quota although no pod exists.
  if (gang.suspended) workload[spec("active")] = false;
  if (context.options.contains(priorityOption)) workload[spec("priority")] = context.options[priorityOption];
  return workload;
}

inline void checkPrebuilt(const Context& context) {
  const Gang& gang = context.gang;
  if (!gang.priorityClass.empty() && !context.options.contains(priorityOption)) {
    context.warn("Kueue does not look up " + gang.priorityClass +
                 " for a Workload that it did not make; give its value as plugins.kueue.priority");
  }
  if (gang.mayRestart || gang.lifetime == Lifetime::service) {
    context.warn("the Workload ends with its first pods, so any that replace those wait for ever; the " +
                 gang.kind + " must then be created anew, as another run");
  }
}

inline void inspectPrebuilt(const Context& context, const Cluster& cluster) {
  const bool driverOwnsThem = context.gang.kind == "SparkApplication" || isLedByPod(context.gang);
  if (driverOwnsThem || cluster.find({apiGroup, "LocalQueue", "default"}).state != Lookup::State::found) {
    return;
  }
  context.warn(
      "the LocalQueue default takes every pod that names no queue, so the later pods would need their quota "
      "twice; rename that queue");
}

}  // namespace kueue
