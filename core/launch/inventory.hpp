#pragma once

#include <set>
#include <string>
#include <vector>

#include "launch/site.hpp"

namespace gangline {

/// The objects of every kind that match `labels`, since a plugin may have added any. Pods lose their specs,
/// but for the node. With no namespace, it looks in all. Kinds that RBAC hides are passed over, with a
/// warning for those that matter.
std::vector<Json> takeInventory(const Site& site, const std::string& namespaceName,
                                const std::string& labels);

/// Which of some groups a namespace's workloads and pods name.
struct Usage {
  std::set<std::string> named = {};
  std::set<std::string> needed = {};  ///< By one that is unfinished.
  std::set<std::string> hiddenKinds = {};

  /// Each scheduler has its own keys, so a group's name counts wherever in the object it stands.
  void note(const Json& object, const std::set<std::string>& groups);
};

/// Objects for which `isExempt` holds do not count.
Usage findUsage(const Client& client, const std::string& namespaceName, const std::set<std::string>& groups,
                MissingRights& rights, const std::function<bool(const Json&)>& isExempt = {});

}  // namespace gangline
