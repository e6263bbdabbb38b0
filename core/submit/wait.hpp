#pragma once

#include "reconcile/cluster_context.hpp"
#include "reconcile/observe.hpp"

namespace gangline {

/// Counts a gang's pods towards its minimum, role by role.
class BindingTally {
 public:
  explicit BindingTally(const Gang& gang);

  void see(const Json& pod, bool isGone);

  [[nodiscard]] Binding binding() const;

 private:
  struct RolePods {
    int needed = 0;
    std::set<std::string> bound;
    std::set<std::string> waiting;
  };

  std::map<std::string, RolePods, std::less<>> roles_;
  bool separatePods_;
  std::string reason_;
};

Binding awaitBinding(const Gang& gang, const ClusterContext& cluster, Deadline deadline);

/// Waits until none of the pods with the gang's label `counts`, and returns how many do at the deadline.
std::size_t countPodsLeft(const GangKey& key, const std::function<bool(const Json&)>& counts,
                          const ClusterContext& cluster, Deadline deadline);

/// Waits until the objects that `delete` left terminating are gone, and the pods that are labelled with one
/// of `groups`. A controller's pods go only after their workload. Returns false at the deadline.
bool awaitDeletion(const ObservedGang& gang, const std::set<std::string>& groups,
                   const ClusterContext& cluster, Deadline deadline);

}  // namespace gangline
