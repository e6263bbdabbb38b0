#include "reconcile/minimum.hpp"

#include <algorithm>

#include "reconcile/marks.hpp"

namespace gangline {
namespace {

struct PodsByRole {
  std::multiset<std::string> live;
  std::multiset<std::string> bound;
  std::multiset<std::string> succeeded;

  explicit PodsByRole(const ObservedGang& observed) {
    for (const Json* pod : observed.pods()) {
      if (isLivePod(*pod)) live.insert(roleOfPod(*pod));
      if (isLivePod(*pod) && isBound(*pod)) bound.insert(roleOfPod(*pod));
      if (hasSucceeded(*pod) && !isTerminating(*pod)) succeeded.insert(roleOfPod(*pod));
    }
  }
};

void leaveOutFinishedWork(Workload& workload, const MinimumFacts& facts, const PodsByRole& pods) {
  std::vector<Role>& roles = workload.gang.roles;
  const bool hadFirstWave = workload.gang.minMember() > 0;
  for (auto [index, work] : workload.completions) {
    Role& role = roles.at(index);
    work.done = std::max(work.done, static_cast<int>(pods.succeeded.count(role.name)));
    const int least = index == facts.role ? std::min(role.minAvailable, 1) : 0;
    role.minAvailable = std::max(remainingMinimum(role.minAvailable, work), least);
  }
  if (!hadFirstWave || workload.gang.minMember() > 0) return;
  // The first wave has finished, so the stage that has pods now takes its place.
  for (std::size_t index = 0; index < roles.size(); ++index) {
    if (index == facts.role || pods.live.contains(roles[index].name)) roles[index].later = 0;
  }
}

}  // namespace

int remainingMinimum(int minimum, Completions work) {
  return std::min(minimum, std::max(work.wanted - work.done, 0));
}

int nextMinimum(int wanted, int current, int present) { return std::min(wanted, std::max(current, present)); }

void lowerMinimums(Workload& workload, const MinimumFacts& facts, const ObservedGang& observed) {
  std::vector<Role>& roles = workload.gang.roles;
  for (Role& role : roles) role.initial = role.initial.value_or(RoleCounts{role.replicas, role.minAvailable});
  if (facts.isFixed) return;
  const PodsByRole pods(observed);
  leaveOutFinishedWork(workload, facts, pods);

  if (facts.raisesOnceBound && !pods.bound.empty()) {
    for (Role& role : roles) {
      role.minAvailable = nextMinimum(role.minAvailable, 0, static_cast<int>(pods.bound.count(role.name)));
    }
  }
}

void allowForOutsiders(Workload& workload, std::size_t role) {
  Role& own = workload.gang.roles.at(role);
  for (Role& one : workload.gang.roles) one.minAvailable = &one == &own ? std::min(own.replicas, 1) : 0;
  workload.whyNoGang = "some of its pods were created without its group; it is one once those are gone";
}

}  // namespace gangline
