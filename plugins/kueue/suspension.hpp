#pragma once

// How a gang is suspended under Kueue, which starts and stops a job by the job's own `suspend` field.

#include "pod_group.hpp"

namespace kueue {

/// No LocalQueue has this name. A job with no queue at all would be taken by the LocalQueue `default`.
inline constexpr const char* idleQueue = "gangline-suspended";

/// Kueue's webhook lets a StatefulSet go to 0 and then to another count, but all its pods then stay gated.
inline std::string whyCountIsFixed(const Gang& gang) {
  return gang.kind == "StatefulSet" ? "Kueue admits a StatefulSet only with the replicas that it first had"
                                    : "";
}

inline Scheduler::Suspension suspensionOf(const Gang& gang) {
  if (!gang.valuesOf(label(groupKey)).rbegin()->empty()) {
    return {.whyNot = "Kueue ends a pod group with its pods, and admits no others under its name"};
  }
  // Kueue holds the pods of these, and gives back their quota when they are scaled to 0.
  const bool isHeldByPods = gang.apiGroup() == "apps" || gang.kind == "LeaderWorkerSet";
  if (isHeldByPods || gang.lifetime == Lifetime::recurring || !gang.workload.contains(label(queueKey))) {
    return {};
  }
  return {.admission = {{.apiGroup = apiGroup,
                         .kind = "Workload",
                         .uidLabel = "kueue.x-k8s.io/job-uid",
                         .activeField = spec("active"),
                         .queueField = spec("queueName"),
                         .queueLabel = queueKey,
                         .idleQueue = idleQueue}}};
}

}  // namespace kueue
