#include "capacity/demand.hpp"

#include "capacity/amounts.hpp"

namespace gangline {

Demand demandFor(const Role& role, int count) {
  const Json& pod = role.pods.front();
  Demand demand{role.name, count, role.size.requests, NodeRules(pod), PodRules::of(pod)};
  demand.size.set(podSlots, Quantity::whole(1));
  return demand;
}

}  // namespace gangline
