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

inline std::string applicationOf(const Json& pod) {
  const std::string labelled = textAt(pod, label(idKey));
  return labelled.empty() ? textAt(pod, annotation(idKey)) : labelled;
}

/// Each attempt of a gang has its own application id. This keeps the pods of the current one, which is that
/// of the newest pod that has not ended, or else of the newest pod.
inline Evidence currentAttemptOf(Evidence evidence) {
  std::string current = applicationOf(evidence.pods.back());
  for (const Json& pod : evidence.pods) {
    const std::string phase = textAt(pod, Path("/status/phase"));
    if (phase != "Failed" && phase != "Succeeded") current = applicationOf(pod);
  }
  std::erase_if(evidence.pods, [&](const Json& pod) { return applicationOf(pod) != current; });
  return evidence;
}

/// YuniKorn never takes a failed application back, and `submit` refuses a gang that exists.
inline std::string howToStartAgain(const Gang& gang) {
  return "run `gangline delete " + gang.kind + "/" + gang.name + " -n " + gang.namespaceName +
         "`, and create it again";
}

inline Wait waitAfterRejection(const Gang& gang, const Json& pod, const Evidence& evidence) {
  std::string why = textAt(pod, Path("/status/message"));
  for (const Json& event : evidence.events) {
    if (textAt(event, Path("/reason")) == "ApplicationFailed") why = messageOf(event);
  }
  Wait wait{Wait::Cause::other, "YuniKorn has rejected it: " + why};
  if (mentions(why, {"failed to place application", "failed to find queue"})) {
    wait.cause = Wait::Cause::queueMissing;
    wait.remedy = "have the queue added to yunikorn-configs, or choose a leaf queue that you may use; then " +
                  howToStartAgain(gang);
  } else if (mentions(why, {"cannot fit application"})) {
    wait.cause = Wait::Cause::overQuota;
    wait.remedy = "ask for less than the queue's maximum, or have that raised; then " + howToStartAgain(gang);
  }
  return wait;
}

/// Pods that replace the failed ones join the failed application, and wait for ever.
inline std::optional<Wait> waitAfterFailure(const Gang& gang, const Evidence& evidence) {
  for (const Json& pod : evidence.pods) {
    const std::string reason = textAt(pod, Path("/status/reason"));
    if (reason == "ApplicationRejected") return waitAfterRejection(gang, pod, evidence);
    if (reason != "ResourceReservationTimeout") continue;
    return Wait{Wait::Cause::timedOut,
                "its placeholders did not all find nodes in time, so YuniKorn failed the pods",
                howToStartAgain(gang) +
                    " once there is room, or with a longer "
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

/// YuniKorn installs no CRD. Its chart and its manifests give the scheduler's pod this label.
inline Survey surveyOf(const ClusterView& cluster) {
  Survey survey{.unevaluated = {"YuniKorn's queues, which are not in the Kubernetes API"}};
  const Json pods = cluster.all("", "Pod", "app", "yunikorn").object;
  if (pods.is_array() && pods.empty()) survey.whyNoSign = "no pod has the label app=yunikorn";
  return survey;
}

inline Diagnosis diagnosisOf(const Gang& gang, const Evidence& allAttempts, const ClusterView& cluster) {
  if (allAttempts.pods.empty()) return {};
  const Evidence evidence = currentAttemptOf(allAttempts);
  Diagnosis diagnosis{.wait = waitAfterFailure(gang, evidence)};
  readTaskGroups(evidence.pods.front(), diagnosis);
  for (const Json& event : evidence.events) {
    const std::string action = actionOf(event);
    if (action == "GangSchedulingFailed" || action == "PlaceholderCreateFailed" ||
        action == "TaskGroupsError") {
      diagnosis.notHeld = "YuniKorn says: " + messageOf(event);
    }
  }
  if (!Evidence::waits(evidence.telling())) return diagnosis;
  const std::string id = applicationOf(evidence.telling());
  readPlaceholders(cluster.search("", "Pod", idKey, id.empty() ? gang.group : id).object, cluster, diagnosis);
  if (!diagnosis.wait) diagnosis.wait = waitForQuota(evidence.telling(), evidence.events);
  return diagnosis;
}

}  // namespace yunikorn
