#pragma once

#include <optional>
#include <string>
#include <vector>

#include "capacity/node_capacity.hpp"

namespace gangline {

/// kube-scheduler's filters for one pod: nodeName, nodeSelector, required node affinity and taints.
class NodeRules {
 public:
  explicit NodeRules(const Json& pod);

  /// Adds the selector and the tolerations that a queue gives the pod when it admits it.
  void add(const Labels& selector, const std::vector<Toleration>& tolerations);

  /// Why the pod may not use the node, in words that can follow "2 nodes are". Empty if it may.
  [[nodiscard]] std::string whyRejected(const Node& node) const;
  /// The same for its nodeSelector and node affinity alone.
  [[nodiscard]] std::string whyNotSelected(const Node& node) const;
  /// Whether some node with these labels could suit the pod. The node's other labels are not known.
  [[nodiscard]] bool agreesWith(const Labels& labels) const;
  /// Returns nullptr if the pod tolerates all the taints.
  [[nodiscard]] const Taint* firstIntolerable(const std::vector<Taint>& taints) const;

 private:
  struct Term {
    std::vector<Requirement> labels;
    std::vector<Requirement> fields;
  };

  std::string nodeName_;
  std::vector<Requirement> selector_;
  std::optional<std::vector<Term>> affinity_;
  std::vector<Toleration> tolerations_;
};

/// Whether a scheduler might evict other pods for this pod.
bool mayPreempt(const Json& pod, const NodeCapacity& capacity);

}  // namespace gangline
