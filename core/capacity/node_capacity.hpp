#pragma once

// Adds up what each node has, and what its pods request.

#include <climits>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "capacity/pod_info.hpp"
#include "gangline/error.hpp"
#include "gangline/resources.hpp"

namespace gangline {

struct Node {
  std::string name;
  Labels labels = {};
  /// The taints that keep pods away. A node that is cordoned or not ready has one for that too.
  std::vector<Taint> taints = {};
  ResourceList allocatable = {};
  /// The requests of the node's pods, by the name that `holderOf` gives them.
  std::map<std::string, ResourceList, std::less<>> held = {};
  std::vector<std::shared_ptr<const PodInfo>> pods = {};

  [[nodiscard]] ResourceList used() const;
  /// An overcommitted resource counts as zero.
  [[nodiscard]] ResourceList free() const;
  void add(const std::shared_ptr<const PodInfo>& pod, int count);
};

struct NodeCapacity {
  struct Level {
    std::string name;
    std::string nodeLabel;
  };

  std::vector<Node> nodes;  ///< Sorted by name.
  int lowestPriority = INT_MAX;
  NamespaceLabels namespaces = {};  ///< Empty if they were not seen.

  /// One for each pod whose requests could not be read. Such a pod's node counts as full.
  std::vector<Diagnostic> warnings = {};
  /// False if some pods could not be listed, so that the nodes may have less free than they seem to.
  bool hasAllPods = true;
  bool hasClaims = false;          ///< Some pod on a node claims devices.
  std::vector<Level> levels = {};  ///< Of the config's topology, widest first.
};

/// What a stored pod takes of its node. Throws Error if its requests cannot be read.
ResourceList requestsHeldBy(const Json& pod);

/// Takes nodes and pods one at a time, in any order, and keeps only what placement needs.
class NodeCapacityBuilder {
 public:
  void addNode(const Json& node);
  /// Ignores a pod that has no node, has ended, or was added before.
  void addPod(const Json& pod, const std::string& holder);

  NodeCapacity finish() &&;

 private:
  NodeCapacity capacity_;
  std::unordered_map<std::string, Node> nodes_;  ///< `name` is empty until the Node is added.
  std::unordered_set<std::string> pods_;
  std::shared_ptr<const PodInfo> lastPod_;
  /// For each node with a pod that could not be sized, that pod's holder.
  std::unordered_map<std::string, std::string> filled_;
};

}  // namespace gangline
