#pragma once

// Reading Kueue's LocalQueues, ClusterQueues and ResourceFlavors.

#include <optional>
#include <set>
#include <string>

#include <gangline/sdk/status.hpp>

#include "mode.hpp"
#include "rivals.hpp"
#include "topology.hpp"

namespace kueue {

/// Why the LocalQueue admits nothing. It reflects the state of its ClusterQueue.
inline std::optional<Wait> waitForQueue(const Gang& gang, const std::string& queueName,
                                        const Cluster& cluster) {
  const Lookup queue = cluster.find({apiGroup, "LocalQueue", queueName});
  const std::string name = "LocalQueue " + queueName + " in the namespace " + gang.namespaceName;
  if (queue.isMissing()) {
    return Wait{Wait::Cause::queueMissing, "there is no " + name,
                "create it, or choose one of `kubectl get localqueues` with " + gang.howToSet("queue")};
  }
  const std::string remedy = "have it opened, or choose another with " + gang.howToSet("queue");
  if (textAt(queue.object, spec("stopPolicy")).starts_with("Hold")) {
    return Wait{Wait::Cause::queueClosed, "the " + name + " is on hold", remedy};
  }
  const Json& active = conditionOf(queue.object, "Active");
  if (textAt(active, Path("/status")) != "False") return std::nullopt;
  // The webhook reads with rights that the gang's author may not have.
  const std::string why = gang.served ? "" : " (" + messageOf(active) + ")";
  return Wait{
      reasonOf(active) == "ClusterQueueDoesNotExist" ? Wait::Cause::queueMissing : Wait::Cause::queueClosed,
      "the " + name + " is not active" + why, remedy};
}

/// A resource map, from a list whose entries have a `name` and that field.
inline Json amountsOf(const Json& flavor, const std::string& field) {
  Json amounts = Json::object();
  for (const Json& resource : listAt(flavor, Path("/resources"))) {
    amounts[textAt(resource, Path("/name"))] = valueAt(resource, Path() / field);
  }
  return amounts;
}

inline std::string cohortOf(const Json& queue) {
  return textAt(queue, spec("cohortName")) + textAt(queue, spec("cohort"));
}

inline bool preempts(const Json& queue, const char* field) {
  const std::string policy = textAt(queue, spec("preemption") / field);
  return !policy.empty() && policy != "Never";
}

/// `rivals` may know exactly whom Kueue would preempt. Then the quota, without those, is final.
inline std::string whyQuotaIsNotFinal(const Json& queue, const Rivals& rivals) {
  if (!cohortOf(queue).empty()) return "the queue may borrow from its cohort " + cohortOf(queue);
  return preempts(queue, "withinClusterQueue") && !rivals.priority
             ? "Kueue may preempt other work in the queue"
             : "";
}

inline std::string whyMayEvict(const Json& queue, const Rivals& rivals, bool hasTopology) {
  if (!cohortOf(queue).empty() && preempts(queue, "reclaimWithinCohort")) {
    return "Kueue may preempt work in the cohort " + cohortOf(queue);
  }
  // With a topology, Kueue also preempts for room on the nodes.
  const bool isExact = rivals.priority && !hasTopology;
  return preempts(queue, "withinClusterQueue") && !isExact ? "Kueue may preempt other work in the queue" : "";
}

/// Returns whether the flavor has a topology.
inline bool addFlavor(const Json& queue, const Json& entry, Quota quota, const Rivals& rivals,
                      const Cluster& cluster, Survey& survey) {
  const std::string name = textAt(entry, Path("/name"));
  quota.name += ", flavor " + name;
  quota.limit = amountsOf(entry, "nominalQuota");
  quota.used =
      amountsOf(valueAt(queue, Path("/status/flavorsReservation") / ("[name=" + name + "]")), "total");
  const Json flavor = cluster.find({apiGroup, "ResourceFlavor", name}).object;
  quota.nodeSelector = valueAt(flavor, spec("nodeLabels"));
  quota.tolerations = valueAt(flavor, spec("tolerations"));
  quota.taints = valueAt(flavor, spec("nodeTaints"));
  quota.users = rivals.usersOf(name);
  survey.quotas.push_back(std::move(quota));
  if (flavor.is_null()) survey.unevaluated.push_back("the nodes of the flavor " + name);
  const bool hasTopology = !textAt(flavor, spec("topologyName")).empty();
  if (hasTopology) survey.unevaluated.push_back("which nodes lack a level of the flavor " + name);
  return hasTopology;
}

/// Kueue admits nothing that asks for a resource for which the queue has no quota at all.
inline void addUncovered(const Gang& gang, const std::string& name, Survey& survey) {
  Quota none{.name = name, .whyNotFinal = "Kueue's configuration may exclude or convert that resource"};
  for (const auto& asked : gang.minResources.items()) {
    const auto covers = [&](const Quota& quota) { return quota.limit.contains(asked.key()); };
    if (std::ranges::none_of(survey.quotas, covers)) none.limit[asked.key()] = "0";
  }
  if (!none.limit.is_null()) survey.quotas.push_back(std::move(none));
}

inline void addProvisos(const Json& queue, Survey& survey) {
  const auto has = [&](const char* field) { return !valueAt(queue, spec(field)).empty(); };
  if (!cohortOf(queue).empty()) survey.unevaluated.emplace_back("what the queue has lent to its cohort");
  if (has("namespaceSelector")) survey.unevaluated.emplace_back("the queue's namespaceSelector");
  if (has("admissionChecks") || has("admissionChecksStrategy")) {
    survey.unevaluated.emplace_back("admission checks");
  }
  if (countAt(queue, Path("/status/pendingWorkloads")) > 0) {
    survey.unevaluated.emplace_back("the work that already waits in the queue");
  }
}

inline Survey surveyOf(const Context& context, const ClusterView& cluster) {
  const Gang& gang = context.gang;
  const Json local = cluster.find({apiGroup, "LocalQueue", gang.queue}).object;
  const std::string parent = textAt(local, spec("clusterQueue"));
  if (parent.empty()) return {.unevaluated = {"the LocalQueue " + gang.queue}};
  const std::string name = "ClusterQueue " + parent;
  const Lookup found = cluster.find({apiGroup, "ClusterQueue", parent});
  if (found.isMissing()) {
    throw Refusal("there is no " + name + ", which the LocalQueue " + gang.queue + " names");
  }
  const Json& queue = found.object;
  if (queue.is_null()) return {.unevaluated = {"the " + name}};
  if (valueAt(queue, spec("namespaceSelector")).is_null()) {
    throw Refusal("the " + name +
                  " has no namespaceSelector, and so admits nothing; `{}` selects every namespace");
  }

  const bool mayPreempt = cohortOf(queue).empty() && preempts(queue, "withinClusterQueue");
  const Rivals rivals = Rivals::of(gang, queue, mayPreempt, cluster);
  Survey survey{.ahead = rivals.ahead};
  bool hasTopology = false;
  int index = 0;
  for (const Json& group : listAt(queue, spec("resourceGroups"))) {
    const Quota base{
        .name = name, .whyNotFinal = whyQuotaIsNotFinal(queue, rivals), .oneOf = std::to_string(++index)};
    for (const Json& entry : listAt(group, Path("/flavors"))) {
      hasTopology = addFlavor(queue, entry, base, rivals, cluster, survey) || hasTopology;
    }
  }
  survey.whyMayEvict = whyMayEvict(queue, rivals, hasTopology);
  if (joinsSomeRoles(gang)) survey.skippedRules.emplace_back("the topology that its pods require");
  if (gang.claimsDevices()) survey.unevaluated.emplace_back("the quota for its devices");
  addUncovered(gang, name, survey);
  addProvisos(queue, survey);
  // Only a Job can be admitted in part.
  const Mode mode = modeOf(context);
  survey.chargesSpares =
      mode == Mode::wholeObject ? gang.apiGroup() != "batch" : mode == Mode::podGroup && !gang.separatePods;
  return survey;
}

}  // namespace kueue
