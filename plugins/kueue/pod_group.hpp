#pragma once

// Kueue's plain pod groups: pods that carry a group's name and its exact size.

#include <algorithm>
#include <cstdint>
#include <string>

#include "mode.hpp"

namespace kueue {

inline constexpr const char* groupKey = "kueue.x-k8s.io/pod-group-name";
inline constexpr const char* countKey = "kueue.x-k8s.io/pod-group-total-count";

/// The size that the user's own pod group states; 0 if it has none.
inline int statedCount(const Gang& gang) {
  if (!gang.userGroup) return 0;
  auto stated = gang.valuesOf(annotation(countKey));
  stated.erase("");
  if (stated.empty()) return 0;
  const Json count = Json::parse(*stated.begin(), nullptr, false);
  if (stated.size() > 1 || !count.is_number_integer() || count < 1 || count > INT32_MAX) {
    throw Refusal(std::string(countKey) +
                  " must be one whole number above 0, the same on all pods; correct it, or remove it");
  }
  return count.get<int>();
}

inline void joinGroup(const Editor& pods, const std::string& name, int count, const Role& role) {
  pods.set(label(groupKey), name);
  pods.set(annotation(countKey), std::to_string(count));
  pods.set(annotation("kueue.x-k8s.io/role-hash"), role.name);
  // Without this, pods that end badly or are deleted while queued keep their quota for ever.
  pods.setDefault(annotation("kueue.x-k8s.io/retriable-in-group"), "false");
}

inline void formGroups(const Gang& gang, const Role& role, const Editor& pods) {
  if (const int count = statedCount(gang); count > 0) {
    pods.set(label(groupKey), gang.group);
    pods.setDefault(annotation(countKey), std::to_string(count));
    return;
  }
  if (!gang.separatePods) {
    joinGroup(pods, gang.group, gang.replicas(), role);
    return;
  }
  joinGroup(pods.only(0, role.minAvailable), gang.group, gang.members(), role);
  // Kueue deletes pods beyond a group's count, so each spare gets a group to itself.
  for (int index = role.minAvailable; index < role.replicas; ++index) {
    const std::string pod = role.name + "-" + std::to_string(index);
    const std::string name = gangline::uniqueName(gang.name + "-" + pod, gang.group + "/" + pod);
    joinGroup(pods.only(index), name, 1, role);
    pods.only(index).set(label("gangline.dev/group"), name);
  }
}

inline void checkRoleCount(const Context& context) {
  constexpr std::ptrdiff_t mostRoles = 18;
  constexpr std::ptrdiff_t mostRolesInOldReleases = 8;
  const auto roles =
      std::ranges::count_if(context.gang.roles, [](const Role& role) { return role.minAvailable > 0; });
  const std::string has = "the group has " + std::to_string(roles) + " roles, and Kueue ";
  if (roles > mostRoles) {
    throw Refusal(has + "takes " + std::to_string(mostRoles) + "; give more of the pods the same shape");
  }
  if (roles > mostRolesInOldReleases) {
    context.warn(has + "before 0.19 may take only " + std::to_string(mostRolesInOldReleases));
  }
}

inline void checkPodGroup(const Context& context) {
  const Gang& gang = context.gang;
  const int count = statedCount(gang);
  if (count > 0 && count < gang.replicas()) {
    throw Refusal(std::string(countKey) + " is " + std::to_string(count) +
                  ", so Kueue would delete some of these " + std::to_string(gang.replicas()) +
                  " pods; correct it, or remove it");
  }
  if (count > gang.replicas()) {
    context.warn("the group " + gang.group + " waits for " + std::to_string(count) +
                 " pods, and this workload has " + std::to_string(gang.replicas()));
  }
  // A pool needs no warning, because it creates spare pods only after the gang has started.
  if (gang.separatePods && !gang.elastic && gang.members() < gang.replicas() && count == 0) {
    context.warn(
        "spare pods are admitted on their own, and can take quota that the gang is waiting for; give the "
        "queue quota for all " +
        std::to_string(gang.replicas()) + " pods, or drop the spares");
  }
  if (gang.userGroup && gang.userGroup->otherMembers > 0 && count == 0) {
    throw Refusal("other workloads are in the group " + gang.group + " too; state its size in " + countKey);
  }
}

}  // namespace kueue
