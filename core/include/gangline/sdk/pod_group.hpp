#pragma once

// For schedulers whose pods name a group object, and wait until its `spec.minMember` of them fit.
// sdk.hpp leaves this out, so that its names cannot clash with those of a plugin that does not want them.

#include <algorithm>
#include <string>

#include "gangline/names.hpp"
#include "gangline/sdk/steps.hpp"

namespace gangline::sdk {

/// The gang's PodGroup, in the version that the cluster serves, with `minMember` set.
inline Json podGroupOf(const Gang& gang) {
  return {{"apiVersion", gang.groupApiVersion},
          {"kind", "PodGroup"},
          {"metadata", {{"name", gang.group}}},
          {"spec", {{"minMember", std::max(gang.minMember(), 1)}}}};  // Schedulers misread or refuse 0.
}

/// True if a count of pods can be met while some role is short: by another role's spare pods.
inline bool sparesCanStandIn(const Gang& gang) {
  return std::ranges::any_of(gang.roles, [&](const Role& role) {
    const bool comesLater = role.firstWave < role.minAvailable;
    return !comesLater && role.replicas > role.minAvailable && role.firstWave < gang.minMember();
  });
}

/// What a PodGroup that the user made is worth.
inline Guarantee guaranteeOfUserGroup(const Gang& gang, const UserGroup& group) {
  using Level = Guarantee::Level;
  const std::string name = "your PodGroup " + gang.group;
  if (gang.lifetime == Lifetime::recurring) {
    return {Level::none, "all runs share " + name + ", where the pods of earlier runs count as members"};
  }
  if (group.object.is_null()) {
    return {Level::none,
            name + " is not in the input, so its size is unchecked; the pods wait until it exists"};
  }
  const Json& stated = valueAt(group.object, spec("minMember"));
  const int minMember = stated.is_number_integer() ? stated.get<int>() : 0;
  const std::string has = name + " has minMember " + std::to_string(minMember);
  int firstPods = 0;
  for (const auto& role : gang.roles) {
    firstPods += role.firstWave < role.minAvailable ? role.firstWave : role.replicas;
  }
  if (minMember > firstPods && group.otherMembers == 0) {
    return {Level::none, has + ", but the workload starts with " + std::to_string(firstPods) +
                             ", so it waits for other pods to join"};
  }
  if (const int needed = gang.members() + group.otherMembers; minMember < needed) {
    return {Level::none, has + ", but the workloads in it need " + std::to_string(needed)};
  }
  return {Level::whole, has};
}

/// What `minMember` alone is worth, under a scheduler that sets nothing aside for pods that do not exist yet.
/// `countsRoles` says that the group also holds each role's minimum.
inline Guarantee guaranteeOfMinMember(const Gang& gang, const std::string& scheduler,
                                      bool countsRoles = false) {
  using Level = Guarantee::Level;
  if (gang.userGroup) return guaranteeOfUserGroup(gang, *gang.userGroup);
  const std::string first = std::to_string(gang.minMember());
  if (gang.lifetime == Lifetime::recurring) {
    return {Level::none, "all runs share one PodGroup, where the pods of other runs count as members"};
  }
  if (gang.minMember() < gang.members()) {
    return {Level::none, scheduler + " waits for the first " + first + " of " +
                             std::to_string(gang.members()) +
                             " pods, and can hold no room for those that come later"};
  }
  if (!countsRoles && sparesCanStandIn(gang)) {
    return {Level::none, scheduler + " waits for any " + first +
                             " pods, so spare ones can start in place of another role's; drop the spares"};
  }
  const bool rolls = gang.lifetime == Lifetime::service;
  return {Level::whole, scheduler + " binds no pod until " + first + " fit" +
                            (rolls ? "; while those run, a rollout's new pods are bound one by one" : "")};
}

/// Gives the pods the scheduler's name and the gang's priority class, unless they have their own.
inline void handOver(const Gang& gang, const Editor& pods) {
  pods.setDefault(spec("schedulerName"), gang.schedulerName);
  if (!gang.priorityClass.empty()) pods.setDefault(spec("priorityClassName"), gang.priorityClass);
}

/// The queue in which the gang really is: its user's PodGroup's, or its own, or else `usual`. Reports it, and
/// throws Refusal for a name that no Queue can have.
inline std::string settleQueue(const Context& context, const std::string& usual) {
  const Gang& gang = context.gang;
  if (!gang.queue.empty() && !isDnsSubdomain(gang.queue)) {
    throw Refusal("\"" + gang.queue + "\" is not a valid queue; use lower-case letters, digits, `-` and `.`");
  }
  const bool isUsers = gang.userGroup && gang.userGroup->object.is_object();
  std::string queue = isUsers ? textAt(gang.userGroup->object, spec("queue")) : gang.queue;
  if (queue.empty()) queue = usual;
  if (!gang.queue.empty() && queue != gang.queue) {
    context.warn("your PodGroup's queue " + queue + " beats " + gang.queue);
  }
  if (isUsers || !gang.userGroup) context.reportQueue(queue);
  return queue;
}

/// Throws Refusal if the cluster has no such Queue, for the want of which pods wait and nothing says why.
inline Lookup requireQueue(const Cluster& cluster, const std::string& apiGroup, const std::string& name,
                           const std::string& howToSet = "--queue") {
  Lookup queue = cluster.find({apiGroup, "Queue", name});
  if (queue.isMissing()) {
    throw Refusal("there is no Queue " + name + "; create it, or choose one of `kubectl get queues." +
                  apiGroup + "` with " + howToSet);
  }
  return queue;
}

}  // namespace gangline::sdk
