#include "reconcile/minimum.hpp"

#include <algorithm>

#include "reconcile/marks.hpp"

namespace gangline {

int remainingMinimum(int minimum, Completions work) {
  return std::min(minimum, std::max(work.wanted - work.done, 0));
}

int nextMinimum(int wanted, int current, int present) { return std::min(wanted, std::max(current, present)); }

void lowerMinimums(Workload& workload, const MinimumFacts& facts, const ObservedGang& observed) {
  std::vector<Role>& roles = workload.gang.roles;
  Role& own = roles.at(facts.role);
  if (facts.completions && own.minAvailable > 0) {
    own.minAvailable = std::max(remainingMinimum(own.minAvailable, *facts.completions), 1);
  }

  std::map<std::string, int> bound;
  for (const Json* pod : observed.livePods()) {
    if (facts.raisesOnceBound && isBound(*pod)) ++bound[roleOfPod(*pod)];
  }
  if (!bound.empty()) {
    for (Role& role : roles) role.minAvailable = nextMinimum(role.minAvailable, 0, bound[role.name]);
  }

  // The scheduler does not count pods outside the group, so it would wait for replacements that never come.
  if (facts.hasOutsiders && workload.gang.members() > 1) {
    for (Role& role : roles) role.minAvailable = &role == &own ? std::min(role.replicas, 1) : 0;
    workload.whyNoGang = "some of its pods were created without its group; it is one once those are gone";
  }
}

}  // namespace gangline
