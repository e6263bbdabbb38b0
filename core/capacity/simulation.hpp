#pragma once

// Simulates scheduling gangs one after another. All of this is pure.

#include <optional>
#include <string>
#include <vector>

#include "capacity/placement.hpp"
#include "capacity/quota.hpp"
#include "gangline/plan.hpp"

namespace gangline {

/// A gang to simulate, with the limits that were read from the cluster.
struct Candidate {
  /// Each role has one pod. If a dry run was made, it is the pod that admission returned.
  Gang gang;
  std::string scheduler = {};
  Guarantee guarantee = {};
  std::string holder = {};  ///< The key in `Node::held` for its scheduler's pods.

  std::vector<Quota> quotas = {};  ///< The ResourceQuotas of its namespace.
  std::vector<Quota> queues = {};
  bool queuesChargeSpares = false;  ///< The queues admit it only with quota for all its pods.
  bool usesPlaceholders = false;
  std::size_t boundPods = 0;                ///< How many pods a gang of its name already has on the nodes.
  std::vector<std::string> obstacles = {};  ///< What keeps it from starting even on empty nodes.
  std::vector<std::string> unevaluated = {};
  std::vector<std::string> skippedRules = {};  ///< Those of `unevaluated` that rule out the answer `fits`.
  std::string whyNoSign = {};                  ///< Why its scheduler may not be installed.
  /// The workloads that its queue considers first, in order. Empty if that is not known.
  std::optional<std::vector<std::string>> ahead = {};
  std::string whyMayEvict = {};  ///< Why its queue may take other pods off the nodes for it.
  /// By role: what one pod's claims take of the resources that `DeviceCounter` has given the nodes.
  std::map<std::string, ResourceList> devices = {};

  [[nodiscard]] Demand demandFor(const Role& role, int count) const;
};

/// The result of simulating a gang's minimum, or all its pods.
struct Attempt {
  enum class Verdict {
    fits,
    doesNotFit,
    unknown,  ///< No check failed, but not all could be made.
  };
  struct Binding {
    std::string role;
    std::string node;
    int pods;
  };

  int pods = 0;
  Verdict verdict = Verdict::fits;
  std::vector<Binding> placement = {};
  std::vector<std::string> shortages = {};
  /// Why the verdict is `unknown`, or why the pods may start although they do not fit.
  std::vector<std::string> doubts = {};
  std::set<std::string> victims = {};  ///< The workloads that its queue would preempt for it.
  std::vector<DomainUse> domains = {};
};

struct Fit {
  Candidate candidate;
  Attempt minimum = {};
  Attempt whole = {};
  std::vector<Gauge> gauges = {};  ///< The usage before this gang is placed.
  std::vector<std::string> remarks = {};
  /// Where each replica is a gang: how many would start. `minimum` is then for one, and `whole` for all.
  int startingReplicas = 0;
};

/// Notes a rule that applies to the gang and was not evaluated, so that the answer cannot be `fits`.
void addSkippedRule(Candidate& candidate, const std::string& rule);

/// A gang whose minimum fits is charged to the nodes and the quotas before the next gang is tried.
std::vector<Fit> tryInOrder(std::vector<Candidate> candidates, const std::optional<NodeCapacity>& capacity);

/// One gauge for each limit that `charges` count against.
std::vector<Gauge> gaugesOf(const std::vector<Quota>& quotas, const ResourceList& charges);

}  // namespace gangline
