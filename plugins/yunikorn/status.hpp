#pragma once

// YuniKorn has no objects of its own: there are only the pods, their events, and the placeholders.

#include <optional>
#include <string>

#include <gangline/sdk/status.hpp>

namespace yunikorn {

using namespace gangline::sdk;

inline constexpr const char* idKey = "yunikorn.apache.org/app-id";
inline constexpr const char* taskGroupKey = "yunikorn.apache.org/task-group-name";
inline constexpr const char* taskGroupsKey = "yunikorn.apache.org/task-groups";

inline std::string messageOf(const Json& event) { return textAt(event, Path("/message")); }
/// A gang's events all have the reason GangScheduling, and differ in their action.
inline std::string actionOf(const Json& event) { return textAt(event, Path("/action")); }
inline const Json& scheduledOf(const Json& pod) {
  return valueAt(pod, Path("/status/conditions/[type=PodScheduled]"));
}

inline bool isPlaceholder(const Json& pod) {
  return textAt(pod, annotation("internal.yunikorn.apache.org/placeholder")) == "true" ||
         textAt(pod, annotation("yunikorn.apache.org/placeholder")) == "true";
}

inline Wait waitAfterRejection(const Json& pod, const Evidence& evidence) {
  std::string why = textAt(pod, Path("/status/message"));
  for (const Json& event : evidence.events) {
    if (textAt(event, Path("/reason")) == "ApplicationFailed") why = messageOf(event);
  }
  Wait wait{Wait::Cause::other, "YuniKorn has rejected it: " + why};
  if (mentions(why, {"failed to place application", "failed to find queue"})) {
    wait.cause = Wait::Cause::queueMissing;
    wait.remedy =
        "have the queue added to yunikorn-configs, or choose a leaf queue that you may use; then submit it "
        "again";
  } else if (mentions(why, {"cannot fit application"})) {
    wait.cause = Wait::Cause::overQuota;
    wait.remedy = "ask for less than the queue's maximum, or have that raised; then submit it again";
  }
  return wait;
}

/// Pods that replace the failed ones join the failed application, and wait for ever.
inline std::optional<Wait> waitAfterFailure(const Evidence& evidence) {
  for (const Json& pod : evidence.pods) {
    const std::string reason = textAt(pod, Path("/status/reason"));
    if (reason == "ApplicationRejected") return waitAfterRejection(pod, evidence);
    if (reason != "ResourceReservationTimeout") continue;
    return Wait{Wait::Cause::timedOut,
                "its placeholders did not all find nodes in time, so YuniKorn failed the pods",
                "submit it again when `gangline fit` says that it fits, or with a longer "
                "plugins.yunikorn.placeholderTimeoutInSeconds"};
  }
  return std::nullopt;
}

/// For a pod or a placeholder that has no node.
inline std::optional<Wait> waitForQuota(const Json& pod, const Json& events) {
  std::string why;
  if (textAt(scheduledOf(pod), Path("/reason")) == "SchedulingSkipped") why = messageOf(scheduledOf(pod));
  for (const Json& event : events) {
    const std::string message = messageOf(event);
    if (mentions(message, {"does not fit in queue", "exceeds the available user quota"})) why = message;
    if (mentions(message, {"has become schedulable in queue", "fits in the available user quota"})) {
      why.clear();
    }
  }
  if (why.empty()) return std::nullopt;
  return Wait{
      Wait::Cause::overQuota, "YuniKorn says: " + why + "; it says the same when its pods fill all the nodes",
      "wait for other work to end, or ask for less; if the nodes have room, have the queue's maximum raised"};
}

inline void readPlaceholders(const Json& pods, const ClusterView& cluster, Diagnosis& diagnosis) {
  constexpr int mostToLookAt = 10;
  int bound = 0;
  int waiting = 0;
  for (const Json& pod : pods) {
    if (!isPlaceholder(pod) || !valueAt(pod, Path("/metadata/deletionTimestamp")).is_null()) continue;
    if (!textAt(pod, spec("nodeName")).empty()) {
      ++bound;
      ++diagnosis.roles[textAt(pod, annotation(taskGroupKey))].held;
    } else if (++waiting <= mostToLookAt && !diagnosis.wait) {
      diagnosis.wait =
          waitForQuota(pod, cluster.eventsOf({"", "Pod", textAt(pod, Path("/metadata/name"))}).object);
    }
  }
  if (waiting == 0 || diagnosis.wait) return;
  diagnosis.wait = {Wait::Cause::noRoom, std::to_string(bound) + " of its " +
                                             std::to_string(bound + waiting) + " placeholders have nodes"};
}

/// Reads the minimums and sizes from a pod's task groups. YuniKorn uses only the first pod's task groups.
inline void readTaskGroups(const Json& pod, Diagnosis& diagnosis) {
  const Json groups = Json::parse(textAt(pod, annotation(taskGroupsKey)), nullptr, false);
  for (const Json& group : listAt(groups, Path())) {
    const auto minimum = countAt(group, Path("/minMember"));
    const Json& requests = valueAt(group, Path("/minResource"));
    diagnosis.roles[textAt(group, Path("/name"))] = {minimum, requests.is_object() ? requests : Json()};
    diagnosis.minimum = diagnosis.minimum.value_or(0) + minimum.value_or(0);
  }
}

inline Diagnosis diagnosisOf(const Gang& gang, const Evidence& evidence, const ClusterView& cluster) {
  Diagnosis diagnosis{.wait = waitAfterFailure(evidence)};
  if (evidence.pods.empty()) return diagnosis;
  readTaskGroups(evidence.pods.front(), diagnosis);
  for (const Json& event : evidence.events) {
    const std::string action = actionOf(event);
    if (action == "GangSchedulingFailed" || action == "PlaceholderCreateFailed" ||
        action == "TaskGroupsError") {
      diagnosis.notHeld = "YuniKorn says: " + messageOf(event);
    }
  }
  if (!Evidence::waits(evidence.telling())) return diagnosis;
  readPlaceholders(cluster.search("", "Pod", idKey, gang.group).object, cluster, diagnosis);
  if (!diagnosis.wait) diagnosis.wait = waitForQuota(evidence.telling(), evidence.events);
  return diagnosis;
}

}  // namespace yunikorn
