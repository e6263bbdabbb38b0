#pragma once

// Reading a gang's Workload. Admission is quota, not room: once it is admitted, the pods say why they wait.

#include <map>
#include <optional>
#include <string>

#include "pod_group.hpp"
#include "prebuilt.hpp"
#include "queues.hpp"
#include "suspension.hpp"

namespace kueue {

inline std::string keyOf(const Json& object, const std::string& key) {
  const std::string labelled = textAt(object, label(key));
  return labelled.empty() ? textAt(object, annotation(key)) : labelled;
}

inline bool isGated(const Json& pod) {
  return !valueAt(pod, Path("/spec/schedulingGates/[name=kueue.x-k8s.io~1admission]")).is_null();
}

/// Finds the gang's Workload by the name in the pod's keys, or else by the uid of the workload object or of
/// the pod.
inline Lookup findWorkload(const Gang& gang, const Json& pod, const ClusterView& cluster) {
  for (const char* key : {prebuiltKey, groupKey}) {
    const std::string name = keyOf(pod.is_null() && !gang.roles.empty() ? gang.roles.front().pod : pod, key);
    if (!name.empty()) return cluster.find({apiGroup, "Workload", name});
  }
  for (const Json* owner : {&gang.workload, &pod}) {
    const std::string uid = textAt(*owner, Path("/metadata/uid"));
    if (uid.empty()) continue;
    const Json found = cluster.search(apiGroup, "Workload", uidKey, uid).object;
    if (found.is_null()) return {};
    const auto isLive = [](const Json& workload) { return !isTrue(conditionOf(workload, "Finished")); };
    const auto live = std::ranges::find_if(found, isLive);
    if (!found.empty()) return {Lookup::State::found, live != found.end() ? *live : found.back()};
  }
  // A gang that has lost all its pods may still have the Workload that was named after it.
  return cluster.find({apiGroup, "Workload", gang.group});
}

/// Before 0.19, all reasons were `Pending` or `Inadmissible`.
inline Wait waitForQuota(const Json& reserved) {
  using Cause = Wait::Cause;
  static const std::map<std::string, Cause> causes = {{"WaitingForQuota", Cause::overQuota},
                                                      {"ExceedsMaxQuota", Cause::overQuota},
                                                      {"WaitingForPreemptedWorkloads", Cause::overQuota},
                                                      {"TopologyPlacementFailed", Cause::noRoom},
                                                      {"Suspended", Cause::queueClosed}};
  const std::string message = messageOf(reserved);
  Wait wait{Cause::other, "Kueue says: " + message};
  if (const auto known = causes.find(reasonOf(reserved)); known != causes.end()) {
    wait.cause = known->second;
  } else if (mentions(message,
                      {"insufficient unused quota", "insufficient quota", "unavailable in ClusterQueue"})) {
    wait.cause = Cause::overQuota;
  } else if (mentions(message, {"Queue"}) && mentions(message, {"doesn't exist"})) {
    wait.cause = Cause::queueMissing;
  } else if (mentions(message, {"is inactive"})) {
    wait.cause = Cause::queueClosed;
  }
  return wait;
}

inline std::optional<Wait> waitOfWorkload(const Gang& gang, const Json& workload) {
  using Cause = Wait::Cause;
  const Json& evicted = conditionOf(workload, "Evicted");
  const Json& reserved = conditionOf(workload, "QuotaReserved");
  if (const Json& finished = conditionOf(workload, "Finished"); isTrue(finished)) {
    return Wait{Cause::groupMissing, "its Workload is over, and admits no more pods: " + messageOf(finished)};
  }
  if (isTrue(evicted) && mentions(reasonOf(evicted), {"PodsReadyTimeout", "RequeuingLimitExceeded"})) {
    return Wait{Cause::timedOut, "Kueue admitted it, and evicted it again: " + messageOf(evicted),
                "quota is not room: add nodes, ask for less, or have the quota match the nodes"};
  }
  if (valueAt(workload, spec("active")) == false) {
    return Wait{Cause::suspended,
                "its Workload " + textAt(workload, Path("/metadata/name")) + " is not active",
                gang.workload.contains(annotation("gangline.dev/suspended"))
                    ? ""
                    : "set the Workload's spec.active to true"};
  }
  if (isTrue(evicted) && reasonOf(evicted) == "Preempted" && isTrue(reserved)) {
    return Wait{Cause::overQuota, "it goes back to the queue once its pods have stopped"};
  }
  if (isTrue(conditionOf(workload, "Admitted"))) return std::nullopt;
  if (isTrue(reserved)) {
    return Wait{Cause::gated, "it has its quota, and waits for the queue's admission checks",
                "see status.admissionChecks of its Workload"};
  }
  if (!reserved.is_null()) return waitForQuota(reserved);
  return Wait{Cause::unseen, "Kueue has not considered its Workload yet",
              "in a StrictFIFO queue, it waits for those before it; otherwise check that Kueue is running"};
}

inline std::string textBetween(const std::string& text, std::string_view before, std::string_view after) {
  const auto found = text.find(before);
  if (found == std::string::npos) return "";
  const auto start = found + before.size();
  return text.substr(start, text.find(after, start) - start);
}

/// The condition names the preemptor only by the uids of its Workload and of its job.
inline std::string preemptionOf(const Json& workload, const ClusterView& cluster) {
  const Json& evicted = conditionOf(workload, "Evicted");
  if (!isTrue(evicted) || reasonOf(evicted) != "Preempted") return "";
  const std::string message = messageOf(evicted);
  const std::string job = textBetween(message, "JobUID: ", ")");
  const bool hasJob = !job.empty() && job != "UNKNOWN";
  const Json others = cluster.all(apiGroup, "Workload", hasJob ? uidKey : "", hasJob ? job : "").object;
  for (const Json& other : others) {
    if (textAt(other, Path("/metadata/uid")) != textBetween(message, "(UID: ", ",")) continue;
    const std::string reason = textBetween(message, " due to ", ";");
    return "Kueue preempted it for " + workloadNameOf(other) + (reason.empty() ? "" : " due to " + reason);
  }
  return "Kueue says: " + message;
}

/// Kueue makes no Workload while the class that a label names is missing.
inline std::optional<Wait> waitForPriorityClass(const Gang& gang, const Json& pod, const Cluster& cluster) {
  for (const Json* holder : {&gang.workload, &pod}) {
    const std::string name = textAt(*holder, label(priorityClassKey));
    if (name.empty() || !cluster.find({apiGroup, "WorkloadPriorityClass", name}).isMissing()) continue;
    return Wait{Wait::Cause::priorityClassMissing, "there is no WorkloadPriorityClass " + name};
  }
  return std::nullopt;
}

inline void explainMissingWorkload(const Gang& gang, const Evidence& evidence, Diagnosis& diagnosis) {
  const Json& pod = evidence.telling();
  const Json stated = Json::parse(textAt(pod, annotation(countKey)), nullptr, false);
  if (isGated(pod)) {
    // Until all pods of a group exist, there is no Workload. gangline counts them.
    diagnosis.minimum = countAt(stated, Path());
    for (const Json& event : evidence.events) {
      if (reasonOf(event) != "ErrWorkloadCompose" || mentions(messageOf(event), {"fewer runnable pods"})) {
        continue;
      }
      diagnosis.wait = {Wait::Cause::groupMissing, "Kueue cannot make its Workload: " + messageOf(event)};
    }
    if (!diagnosis.wait && !keyOf(pod, prebuiltKey).empty()) {
      diagnosis.wait = {Wait::Cause::groupMissing, "there is no Workload " + gang.group};
    }
    if (diagnosis.wait || diagnosis.minimum > evidence.count) return;
  } else if (!pod.is_null()) {
    const std::string phase = textAt(pod, Path("/status/phase"));
    if (phase != "Succeeded" && phase != "Failed") {
      diagnosis.unqueued =
          "its pods were let through with no Workload; check that Kueue manages this kind and namespace";
    }
    return;
  } else if (!gang.suspended || !gang.workload.contains(label(queueKey))) {
    return;
  }
  diagnosis.wait = {Wait::Cause::unseen, "Kueue has made no Workload for it", "check that Kueue is running"};
}

inline void readAdmission(const Gang& gang, const Json& workload, Diagnosis& diagnosis) {
  int pods = 0;
  for (const Json& set : listAt(workload, Path("/status/admission/podSetAssignments"))) {
    const Json& usage = valueAt(set, Path("/resourceUsage"));
    diagnosis.reserved.push_back(usage.is_object() ? usage : Json::object());
    pods += countAt(set, Path("/count")).value_or(0);
  }
  // If this Workload has fewer pods than the gang, the gang has several Workloads, and this quota is only a
  // part.
  if (pods < gang.members()) diagnosis.reserved.clear();
}

inline Diagnosis diagnosisOf(const Gang& gang, const Evidence& evidence, const ClusterView& cluster) {
  Diagnosis diagnosis;
  // Pods beyond a gang's count have Workloads of their own.
  const auto isMember = [](const Json& pod) { return !keyOf(pod, groupKey).empty(); };
  const auto member = std::ranges::find_if(evidence.pods, isMember);
  const Json& pod =
      isMember(evidence.telling()) || member == evidence.pods.end() ? evidence.telling() : *member;
  const Lookup found = findWorkload(gang, pod, cluster);
  const Json& workload = found.object;
  if (found.isMissing()) {
    explainMissingWorkload(gang, evidence, diagnosis);
    if (auto wait = waitForPriorityClass(gang, pod, cluster)) diagnosis.wait = std::move(wait);
  }
  if (!workload.is_null()) {
    diagnosis.queue = textAt(workload, spec("queueName"));
    diagnosis.wait = waitOfWorkload(gang, workload);
    diagnosis.preemption = preemptionOf(workload, cluster);
    readAdmission(gang, workload, diagnosis);
    const bool isPods =
        !pod.is_null() && textAt(workload, label(uidKey)) == textAt(pod, Path("/metadata/uid"));
    if (isPods && !isMember(pod) && gang.members() > 1) {
      diagnosis.notHeld = "Kueue admits each of its pods on its own";
    }
  } else if (!found.isMissing() && gang.suspended && gang.workload.contains(label(queueKey))) {
    diagnosis.wait = {Wait::Cause::unknown,
                      "Kueue keeps it suspended until it is admitted, and its Workload was not seen"};
  }
  const std::string queue = diagnosis.queue.empty() ? gang.queue : diagnosis.queue;
  if (queue.empty() || !diagnosis.unqueued.empty() || isTrue(conditionOf(workload, "QuotaReserved"))) {
    return diagnosis;
  }
  if (queue == idleQueue) {
    diagnosis.wait = {Wait::Cause::suspended, "it was created suspended", "start it with `gangline resume`"};
  } else if (auto wait = waitForQueue(gang, queue, cluster)) {
    diagnosis.wait = {wait->cause, wait->message};
  }
  return diagnosis;
}

}  // namespace kueue
