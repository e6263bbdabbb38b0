#pragma once

// Reading KAI's Queues and PodGroups. A PodGroup has no phase, only the reasons of the last refusal.

#include <array>
#include <set>
#include <string>
#include <tuple>

#include <gangline/sdk/status.hpp>

namespace kai {

using namespace gangline::sdk;

inline constexpr const char* apiGroup = "scheduling.run.ai";

/// KAI has plain numbers in units of its own. -1 is no limit, and a limit that is not stated is 0.
inline Json limitsOf(const Json& queue) {
  constexpr std::array<std::tuple<const char*, const char*, const char*>, 3> resources = {
      {{"cpu", "cpu", "m"}, {"memory", "memory", "M"}, {"gpu", "nvidia.com/gpu", ""}}};
  Json limits = Json::object();
  for (const auto& [field, name, unit] : resources) {
    const Json& limit = valueAt(queue, spec("resources") / field / "limit");
    if (!limit.is_number()) limits[name] = "0";
    if (limit.is_number() && limit >= 0) limits[name] = limit.dump() + unit;
  }
  return limits;
}

inline std::vector<Quota::User> usersOf(const Gang& gang, const ClusterView& cluster) {
  std::vector<Quota::User> users;
  const Json groups = cluster.all(apiGroup, "PodGroup").object;
  for (const Json& group : groups) {
    const Json& allocated = valueAt(group, Path("/status/resourcesStatus/allocated"));
    if (textAt(group, spec("queue")) != gang.queue || !allocated.is_object() || allocated.empty()) continue;
    users.push_back({workloadNameOf(group), std::vector<Json>(1, allocated)});
  }
  return users;
}

inline Survey surveyOf(const Gang& gang, const ClusterView& cluster) {
  Survey survey;
  std::set<std::string> seen;
  for (std::string name = gang.queue; !name.empty() && seen.insert(name).second;) {
    const Json queue = cluster.find({apiGroup, "Queue", name}).object;
    if (queue.is_null()) {
      survey.unevaluated.push_back("the Queue " + name);
      break;
    }
    Quota& quota = survey.quotas.emplace_back(
        Quota{"Queue " + name, limitsOf(queue), valueAt(queue, Path("/status/allocated"))});
    if (name == gang.queue) quota.users = usersOf(gang, cluster);
    if (!gang.priorityClass.empty()) quota.whyNotFinal = "KAI may preempt work of lower priority";
    name = textAt(queue, spec("parentQueue"));
  }
  if (!gang.priorityClass.empty()) {
    survey.unevaluated.emplace_back("the quota for work that cannot be preempted");
  }
  if (gang.claimsDevices()) survey.unevaluated.emplace_back("the queue's limit on claimed GPUs");
  return survey;
}

inline Diagnosis diagnosisOf(const Traits& traits, const Gang& gang, const Evidence& evidence,
                             const ClusterView& cluster) {
  auto [name, group, diagnosis] = sightPodGroup(traits, gang, evidence, cluster);
  for (const Json& subGroup : listAt(group, spec("subGroups"))) {
    diagnosis.roles[textAt(subGroup, Path("/name"))].minimum = countAt(subGroup, Path("/minMember"));
  }
  for (const Json& condition : listAt(group, Path("/status/schedulingConditions"))) {
    diagnosis.wait.reset();  // Only the last condition counts, because it is the newest.
    for (const Json& entry : listAt(condition, Path("/reasons"))) {
      const std::string reason = textAt(entry, Path("/reason"));
      if (reason != "OverLimit" && reason != "NonPreemptibleOverQuota") continue;
      diagnosis.wait = {Wait::Cause::overQuota, "KAI says: " + textAt(entry, Path("/message"))};
    }
  }
  const std::string eviction =
      latestMessageIn(cluster.eventsOf({apiGroup, "PodGroup", name}).object, "Evict");
  if (mentions(eviction, {"was preempted"})) diagnosis.preemption = "KAI says: " + eviction;
  noteMissingQueue(diagnosis, cluster, apiGroup);
  return diagnosis;
}

}  // namespace kai
