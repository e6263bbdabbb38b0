#pragma once

// kube-scheduler's filters that depend on other pods: NodePorts, InterPodAffinity and PodTopologySpread.

#include <map>
#include <string>
#include <vector>

#include "capacity/demand.hpp"

namespace gangline {

/// One rule of one demand, with the number of pods that it counts in each topology domain.
struct PodFilter {
  enum class Type {
    exclusion,  ///< The domain may have no such pod.
    affinity,   ///< The domain must have one.
    spread,     ///< The domain may have only `maxSkew` more than the emptiest.
  };
  static constexpr int noDomain = -1;

  Type type;
  std::string name;           ///< Such as `host port 80`.
  std::vector<int> domainOf;  ///< By node.
  int maxSkew = 0;
  int minDomains = 0;

  std::vector<bool> countsDemand = {};  ///< By demand: whether its pods count once they are placed.
  std::vector<int> pods = {};           ///< By domain.
  std::map<int, int> domainsByPods = {};
  bool isPerNode = false;  ///< Each node is a domain by itself.

  void add(std::size_t node, int count);
  [[nodiscard]] bool isEmpty() const { return domainsByPods.empty() || domainsByPods.rbegin()->first == 0; }
  /// Whether one more pod may go there. `isCounted` says whether that pod counts itself.
  [[nodiscard]] bool allows(std::size_t node, bool isCounted) const;
};

/// The filters of all the demands of one gang. Building them takes time in proportion to the cluster's pods,
/// and each question after that does not.
class PodFilters {
 public:
  PodFilters(const std::vector<Demand>& demands, const NodeCapacity& capacity);

  [[nodiscard]] const std::vector<PodFilter>& of(std::size_t demand) const { return filters_[demand]; }

  /// Whether the next pod of the demand may use the node.
  [[nodiscard]] bool allow(std::size_t demand, std::size_t node) const;
  /// The filter that keeps the demand off the node wherever the gang's other pods go; nullptr if none does.
  [[nodiscard]] const PodFilter* obstacleTo(std::size_t demand, std::size_t node) const;
  /// Whether the demand's pods have affinity to each other and to no pod that has a node. The first of them
  /// may then go anywhere, and the others must follow it.
  [[nodiscard]] bool choosesDomain(std::size_t demand) const;
  /// Whether the place of one pod of the gang bears on where another may go.
  [[nodiscard]] bool coupleTheGang() const;

  /// Counts pods of the demand on the node. A negative count takes them off again.
  void assume(std::size_t demand, std::size_t node, int count);

 private:
  std::vector<std::vector<PodFilter>> filters_;  ///< By demand.
};

/// Names the pod's rules that no filter evaluates, such as `volumes`. Each can only rule out more nodes.
std::vector<std::string> skippedRulesOf(const Json& pod, const NodeCapacity& capacity);

}  // namespace gangline
