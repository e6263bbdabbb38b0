#pragma once

#include <string>
#include <vector>

#include "capacity/node_rules.hpp"
#include "gangline/gang.hpp"

namespace gangline {

/// Each `size` of a demand's pods must be within one domain.
struct DomainRule {
  TopologyConstraint constraint;  ///< If it is for the whole gang, the demands share their domains.
  int size;
};

/// Some pods of one role.
struct Demand {
  std::string role;
  int count = 0;
  ResourceList size;  ///< The requests of one pod, including its pod slot.
  NodeRules rules;
  PodRules podRules;
  std::vector<DomainRule> domainRules = {};
};

Demand demandFor(const Gang& gang, const Role& role, int count);

}  // namespace gangline
