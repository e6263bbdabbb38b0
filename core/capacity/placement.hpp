#pragma once

// A gang's pods on a Room's nodes, or what is short.

#include <string>
#include <vector>

#include "capacity/node_rules.hpp"
#include "capacity/packing.hpp"
#include "gangline/gang.hpp"

namespace gangline {

/// Some pods of one role.
struct Demand {
  std::string role;
  int count = 0;
  ResourceList size;  ///< Of one pod, with its one of `pods`.
  NodeRules rules;
};

Demand demandFor(const Role& role, int count);

struct Spot {
  std::size_t demand;
  std::size_t node;
  int count;
};

struct Placement {
  Arrangement::Verdict verdict = Arrangement::Verdict::fits;
  std::vector<Spot> spots = {};
  std::vector<std::string> shortages = {};  ///< If it does not fit, for people.

  [[nodiscard]] bool fits() const { return verdict == Arrangement::Verdict::fits; }
};

Placement place(const std::vector<Demand>& demands, const NodeCapacity& room);

/// As many as there is room for.
std::vector<Spot> placeSome(const std::vector<Demand>& demands, const NodeCapacity& room);

void occupy(NodeCapacity& room, const std::vector<Demand>& demands, const std::vector<Spot>& spots,
            const std::string& holder);

/// Whether they are sure not to fit even when all other pods have gone.
bool isTooLargeFor(const std::vector<Demand>& demands, NodeCapacity room);
constexpr const char* tooLargeForNodes = "it would not fit even if the nodes were empty";

/// One resource of some nodes, or of a quota.
struct Gauge {
  std::string of;
  std::string resource;
  Quantity total = {};
  std::map<std::string, Quantity> held = {};  ///< By holder; of a quota, `used` and `promised`.
  Quantity free = {};
  bool isOfNodes = false;
};

/// One for each resource that is asked for, over the nodes that may be used.
std::vector<Gauge> gaugesOf(const std::vector<Demand>& demands, const NodeCapacity& room);

}  // namespace gangline
