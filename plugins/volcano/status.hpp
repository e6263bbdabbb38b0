#pragma once

// Reading Volcano's Queues and PodGroups. Volcano never clears a condition, and gives the reason
// NotEnoughResources even for pods that are missing, so only phases and events are believed.

#include <optional>
#include <string>

#include <gangline/sdk/status.hpp>

namespace volcano {

using namespace gangline::sdk;

inline constexpr const char* apiGroup = "scheduling.volcano.sh";
inline constexpr const char* queueKey = "scheduling.volcano.sh/queue-name";

inline std::string orDefault(const std::string& queue) { return queue.empty() ? "default" : queue; }
inline std::string phaseOf(const Json& group) { return textAt(group, Path("/status/phase")); }

/// Volcano's webhook moves a new group from the queue `default` to the one that its namespace names.
inline std::string queueOf(const Gang& gang, const Cluster& cluster) {
  if (orDefault(gang.queue) != "default" || gang.namespaceName.empty()) return orDefault(gang.queue);
  const Lookup own = cluster.find({"", "Namespace", gang.namespaceName});
  return orDefault(textAt(own.object, annotation(queueKey)));
}

/// Returns the queue's state, such as `Closed`, or "" if the queue accepts work.
inline std::string closureOf(const Json& queue) {
  const std::string state = textAt(queue, Path("/status/state"));
  return state == "Open" ? "" : state;
}

inline Json capabilityOf(const Json& queue) {
  Json capability = valueAt(queue, spec("capability"));
  if (!capability.is_object()) return Json::object();
  for (const char* name : {"cpu", "memory"}) {  // For these two, 0 means no limit.
    if (const Json amount = capability.value(name, Json()); amount == 0 || amount == "0") {
      capability.erase(name);
    }
  }
  return capability;
}

inline Survey surveyOf(const Gang& gang, const ClusterView& cluster) {
  const std::string name = queueOf(gang, cluster);
  const Json queue = cluster.find({apiGroup, "Queue", name}).object;
  if (queue.is_null()) return {.unevaluated = {"the Queue " + name}};

  Survey survey;
  Quota quota{"Queue " + name, capabilityOf(queue), valueAt(queue, Path("/status/allocated"))};
  const Json groups = cluster.all(apiGroup, "PodGroup").object;
  if (groups.is_null()) survey.unevaluated.emplace_back("what the queue has promised to other PodGroups");
  for (const Json& group : groups) {
    const std::string phase = phaseOf(group);
    const Json& minimum = valueAt(group, spec("minResources"));
    if (orDefault(textAt(group, spec("queue"))) != name) continue;
    const bool isOwn = textAt(group, Path("/metadata/name")) == gang.group &&
                       textAt(group, Path("/metadata/namespace")) == gang.namespaceName;
    if (!isOwn && (phase == "Running" || (phase == "Inqueue" && minimum.is_object()))) {
      quota.users.push_back({workloadNameOf(group)});
    }
    if (!minimum.is_object()) continue;
    // Once a group's pods have begun to succeed and fewer than minMember run, Volcano reserves nothing more
    // for it.
    const bool isEnding = countAt(group, Path("/status/succeeded")) > 0 &&
                          countAt(group, Path("/status/running")) < countAt(group, spec("minMember"));
    if (phase == "Inqueue" || (phase == "Running" && !isEnding)) quota.promised.push_back(minimum);
  }
  quota.withinNodes = true;
  if (!gang.priorityClass.empty()) quota.whyNotFinal = "Volcano may be set to preempt work of lower priority";
  if (const std::string parent = textAt(queue, spec("parent")); !parent.empty() && parent != "root") {
    survey.unevaluated.push_back("the parent Queue " + parent);
  }
  survey.quotas.push_back(std::move(quota));
  return survey;
}

inline std::optional<Wait> waitForQueue(const std::string& name, const Lookup& queue) {
  if (queue.isMissing()) return Wait{Wait::Cause::queueMissing, "there is no Queue " + name};
  const std::string closure = closureOf(queue.object);
  if (closure.empty()) return std::nullopt;
  return Wait{Wait::Cause::queueClosed, "the Queue " + name + " is " + closure};
}

/// True if the refusal is due to the queue's own capability. For a resource that the capability leaves out,
/// the queue's limit is the whole cluster. Older Volcano releases do not name the resource in the refusal.
inline bool isOwnLimit(const std::string& refusal, const Json& queue) {
  if (!mentions(refusal, {"quota"}) || queue.is_null()) return mentions(refusal, {"quota"});
  const Json capability = capabilityOf(queue);
  if (!mentions(refusal, {": insufficient "})) return !capability.empty();
  bool isNamed = false;
  for (const auto& limit : capability.items()) {
    isNamed = isNamed || mentions(refusal, {"insufficient " + limit.key()});
  }
  return isNamed;
}

/// Why a group is Pending is only in its events.
inline std::optional<Wait> waitForAdmission(const Json& events, const std::string& name, const Json& queue) {
  std::optional<Wait> wait;
  for (const Json& event : events) {
    const std::string message = textAt(event, Path("/message"));
    if (!mentions(message, {"queue resource quota insufficient", "resource in cluster is overused"})) {
      continue;
    }
    wait = {isOwnLimit(message, queue) ? Wait::Cause::overQuota : Wait::Cause::noRoom,
            ("Volcano has not admitted it to the Queue " + name).append(": ").append(message)};
  }
  return wait;
}

/// An eviction's message is the name of the action, and does not name the preemptor.
inline std::string preemptionIn(const Json& events) {
  const std::string action = latestMessageIn(events, "Evict");
  if (mentions(action, {"reclaim"})) return "Volcano preempted it for another queue";
  return mentions(action, {"preempt"}) ? "Volcano preempted it for work of higher priority" : "";
}

inline Diagnosis diagnosisOf(const Traits& traits, const Gang& gang, const Evidence& evidence,
                             const ClusterView& cluster) {
  auto [name, group, diagnosis] = sightPodGroup(traits, gang, evidence, cluster);
  if ((gang.hasOwnGroup || gang.lifetime == Lifetime::recurring) && !gang.userGroup && name == gang.group) {
    return {};  // Volcano's controller has yet to make this run's group.
  }
  if (diagnosis.wait) {
    diagnosis.wait->message += "; Volcano refuses to store one whose queue is missing or closed";
  }
  if (group.is_null()) return diagnosis;

  const std::string queueName = orDefault(diagnosis.queue);
  const Lookup queue = cluster.find({apiGroup, "Queue", queueName});
  diagnosis.queue = queueName;
  const std::string phase = phaseOf(group);
  for (const auto& task : valueAt(group, spec("minTaskMember")).items()) {
    diagnosis.roles[task.key()].minimum = countAt(task.value(), Path());
  }

  const Json events = cluster.eventsOf({apiGroup, "PodGroup", name}).object;
  if (auto wait = waitForQueue(queueName, queue)) {
    diagnosis.wait = std::move(wait);
  } else if (!gang.suspended && (phase.empty() || phase == "Pending")) {
    diagnosis.wait = waitForAdmission(events, queueName, queue.object);
  }
  // A group without minResources is admitted whatever its size, and the capability then stops its pods.
  diagnosis.quota = {"Queue " + queueName, capabilityOf(queue.object),
                     valueAt(queue.object, Path("/status/allocated"))};
  diagnosis.preemption = preemptionIn(events);
  return diagnosis;
}

}  // namespace volcano
