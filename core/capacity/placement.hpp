#pragma once

// Places a gang's pods on nodes, or says what the nodes lack.

#include <set>
#include <string>
#include <vector>

#include "capacity/demand.hpp"
#include "capacity/packing.hpp"

namespace gangline {

/// Puts `count` pods on one node. `demand` and `node` are indexes.
struct Assignment {
  std::size_t demand;
  std::size_t node;
  int count;
};

/// Where the pods of one required constraint went.
struct DomainUse {
  std::string role;  ///< Empty for the whole gang.
  std::string level;
  std::set<std::string> domains = {};
};

struct Placement {
  Arrangement::Verdict verdict = Arrangement::Verdict::fits;
  std::vector<Assignment> assignments = {};
  std::vector<std::string> shortages = {};  ///< Messages that say why the pods do not fit.
  std::vector<DomainUse> domains = {};

  [[nodiscard]] bool fits() const { return verdict == Arrangement::Verdict::fits; }
};

Placement place(const std::vector<Demand>& demands, const NodeCapacity& capacity);

/// Places as many of the pods as fit.
std::vector<Assignment> placeSome(const std::vector<Demand>& demands, const NodeCapacity& capacity);

/// Adds the assigned pods to their nodes, under the name `holder`.
void occupy(NodeCapacity& capacity, const std::vector<Demand>& demands,
            const std::vector<Assignment>& assignments, const std::string& holder);

/// Takes the pods of these workloads or groups off their nodes. Each is named as `NAMESPACE/NAME`.
void evict(NodeCapacity& capacity, const std::set<std::string>& workloads);

/// Whether the pods are certain not to fit even on empty nodes.
bool isTooLargeFor(const std::vector<Demand>& demands, NodeCapacity capacity);
constexpr const char* tooLargeForNodes = "it would not fit even if the nodes were empty";

/// The usage of one resource, on some nodes or in a quota.
struct Gauge {
  std::string of;
  std::string resource;
  Quantity total = {};
  std::map<std::string, Quantity> held = {};  ///< By holder. A quota has `used` and `promised`.
  Quantity free = {};
  bool isOfNodes = false;
};

/// One gauge for each requested resource, summed over the nodes that the pods may use.
std::vector<Gauge> gaugesOf(const std::vector<Demand>& demands, const NodeCapacity& capacity);

}  // namespace gangline
