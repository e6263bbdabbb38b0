#pragma once

// What a pod means for the placement of other pods, and the rules by which it depends on them.

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "capacity/matching.hpp"
#include "gangline/resources.hpp"

namespace gangline {

/// The labels of each namespace.
using NamespaceLabels = std::map<std::string, Labels>;

struct PodInfo;

/// A required term of pod affinity or anti-affinity, or the part of a spread constraint that selects pods.
struct AffinityTerm {
  std::string topologyKey;
  std::optional<std::vector<Requirement>> selector = {};  ///< Without one, the term matches no pod.
  std::set<std::string> namespaces = {};
  std::optional<std::vector<Requirement>> namespaceSelector = {};

  /// `term` is one of the rules of `owner`, whose labels fill in `matchLabelKeys` and `mismatchLabelKeys`.
  static AffinityTerm read(const Json& term, const PodInfo& owner);

  /// A namespace that is not among `known` has only the label with its name.
  [[nodiscard]] bool matches(const PodInfo& pod, const NamespaceLabels& known) const;
  /// Whether it selects namespaces by more than their names.
  [[nodiscard]] bool needsNamespaceLabels() const;

  friend bool operator==(const AffinityTerm&, const AffinityTerm&) = default;
};

struct HostPort {
  int port;
  std::string protocol;
  std::string address;  ///< Empty for all of the node's addresses.

  [[nodiscard]] bool conflictsWith(const HostPort& other) const;

  friend bool operator==(const HostPort&, const HostPort&) = default;
};

/// A pod as other pods' rules see it. The pods of one template have equal values, and can share one.
struct PodInfo {
  std::string namespaceName;
  std::string workload = {};  ///< Its gang's name, or else its controller's, or else its own.
  Labels labels = {};
  std::vector<AffinityTerm> antiAffinity = {};
  std::vector<HostPort> hostPorts = {};
  bool isTerminating = false;

  // These are set once the pod is on a node.
  std::string holder = {};  ///< Its key in `Node::held`.
  ResourceList requests = {};

  static PodInfo of(const Json& pod);

  friend bool operator==(const PodInfo&, const PodInfo&) = default;
};

/// A topology spread constraint with `whenUnsatisfiable: DoNotSchedule`.
struct SpreadConstraint {
  AffinityTerm term;
  int maxSkew = 1;
  int minDomains = 1;
  bool honorsNodeAffinity = true;
  bool honorsTaints = false;
};

/// A pod that is yet to be placed. Its affinity and spread constraints stop mattering once it has a node.
struct PodRules {
  PodInfo info;
  std::vector<AffinityTerm> affinity = {};
  std::vector<SpreadConstraint> spread = {};

  static PodRules of(const Json& pod);
};

}  // namespace gangline
