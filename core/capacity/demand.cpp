#include "capacity/demand.hpp"

#include "capacity/amounts.hpp"

namespace gangline {

Demand demandFor(const Gang& gang, const Role& role, int count) {
  const Json& pod = role.pods.front();
  Demand demand{role.name, count, role.size.requests, NodeRules(pod), PodRules::of(pod)};
  demand.size.set(podSlots, Quantity::whole(1));
  for (const TopologyConstraint& one : gang.topology.constraints) {
    if (!one.isRequired || count == 0 || (!one.role.empty() && one.role != role.name)) continue;
    demand.domainRules.push_back({one, one.sliceSize > 0 ? one.sliceSize : count});
  }
  return demand;
}

}  // namespace gangline
