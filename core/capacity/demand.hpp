#pragma once

#include <string>

#include "capacity/node_rules.hpp"
#include "gangline/gang.hpp"

namespace gangline {

/// Some pods of one role.
struct Demand {
  std::string role;
  int count = 0;
  ResourceList size;  ///< The requests of one pod, including its pod slot.
  NodeRules rules;
  PodRules podRules;
};

Demand demandFor(const Role& role, int count);

}  // namespace gangline
