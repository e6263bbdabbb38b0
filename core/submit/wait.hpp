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

}  // namespace gangline
