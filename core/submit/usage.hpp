#pragma once

#include <map>
#include <set>
#include <string>

#include "reconcile/cluster_context.hpp"

namespace gangline {

/// Which of some groups a namespace's workloads and pods name.
struct Usage {
  const Kinds* kinds;
  std::set<std::string> named = {};
  /// The groups that unfinished ones name, each with the plugins that those are under; empty text for any.
  std::map<std::string, std::set<std::string>> needed = {};
  std::set<std::string> hiddenKinds = {};

  /// Nothing hides that might name a group of that workload.
  [[nodiscard]] bool isCertainFor(const ObjectId& workload) const;

  /// A workload keeps its group's name when it is rendered for another scheduler.
  [[nodiscard]] bool isNeededUnder(const std::string& group, const std::string& plugin) const;

  /// Each scheduler has its own keys, so a group's name counts wherever in the object it stands.
  void note(const Json& object, const std::set<std::string>& groups, const PlannerConfig& config);
};

/// Objects for which `isExempt` holds do not count.
Usage findUsage(const ClusterContext& cluster, const std::string& namespaceName,
                const std::set<std::string>& groups, MissingRights& rights,
                const std::function<bool(const Json&)>& isExempt = {});

}  // namespace gangline
