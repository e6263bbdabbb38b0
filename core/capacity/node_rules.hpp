#pragma once

// Where a pod may go, apart from its size.

#include <optional>
#include <string>
#include <vector>

#include "capacity/node_capacity.hpp"

namespace gangline {

class NodeRules {
 public:
  explicit NodeRules(const Json& pod);

  /// As a queue may add them when it admits the pod.
  void add(const Labels& selector, const std::vector<Toleration>& tolerations);

  /// What the node has against it, as it would follow "2 nodes": `cordoned`. Empty if nothing.
  [[nodiscard]] std::string objectionOf(const Node& node) const;
  /// Whether it might accept a node that has these labels, whatever others that has.
  [[nodiscard]] bool agreesWith(const Labels& labels) const;
  /// nullptr if it tolerates them all.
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

/// The pod's further constraints, which NodeRules does not know: `pod affinity`. Each can only keep it out.
std::vector<std::string> constraintsBeyondRules(const Json& pod, const std::string& namespaceName,
                                                const NodeCapacity& room);

/// Whether a scheduler might evict other pods for it.
bool mayPreempt(const Json& pod, const NodeCapacity& room);

}  // namespace gangline
