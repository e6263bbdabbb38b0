#pragma once

// What is on a cluster's nodes, and what is left.

#include <climits>
#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "capacity/matching.hpp"
#include "gangline/error.hpp"
#include "gangline/resources.hpp"

namespace gangline {

struct Node {
  std::string name;
  Labels labels = {};
  /// Those that keep pods away, and those that stand for its being cordoned or not ready.
  std::vector<Taint> taints = {};
  ResourceList allocatable = {};
  /// What its pods ask for, by whose they are.
  std::map<std::string, ResourceList, std::less<>> held = {};

  [[nodiscard]] ResourceList used() const;
  /// Never below zero.
  [[nodiscard]] ResourceList free() const;
};

struct NodeCapacity {
  std::vector<Node> nodes;  ///< By name.
  int lowestPriority = INT_MAX;
  /// The required anti-affinity terms of the pods that are there, each once, as JSON.
  std::set<std::string> repellents = {};

  /// Why some pods could not be sized, each of which is taken to leave its node no room.
  std::vector<Diagnostic> misfits = {};
  /// If not, the nodes may have less room than this says.
  bool hasAllPods = true;
};

/// What a pod on a cluster takes of its node. Throws if its amounts are beyond reading.
ResourceList requestsHeldBy(const Json& pod);

/// Takes nodes and pods in any order, one at a time, and keeps neither.
class NodeCapacityBuilder {
 public:
  void addNode(const Json& node);
  /// Passes over one that has no node, has ended, or was added before.
  void addPod(const Json& pod, const std::string& holder);

  NodeCapacity finish() &&;

 private:
  void noteRepellents(const Json& pod);

  NodeCapacity room_;
  std::unordered_map<std::string, Node> nodes_;  ///< One that only a pod has named has no name yet.
  std::unordered_set<std::string> pods_;
  std::unordered_map<std::string, std::string>
      filled_;  ///< Nodes with a pod that could not be sized, and its holder.
};

}  // namespace gangline
