#pragma once

#include <set>
#include <string>

#include "launch/site.hpp"

namespace gangline {

/// Which of some groups a namespace's workloads and pods name.
struct Usage {
  const Kinds* kinds;
  std::set<std::string> named = {};
  std::set<std::string> needed = {};  ///< By one that is unfinished.
  std::set<std::string> hiddenKinds = {};

  /// Nothing hides that might name a group of that workload.
  [[nodiscard]] bool isCertainFor(const ObjectId& workload) const;

  /// Each scheduler has its own keys, so a group's name counts wherever in the object it stands.
  void note(const Json& object, const std::set<std::string>& groups);
};

/// Objects for which `isExempt` holds do not count.
Usage findUsage(const Site& site, const std::string& namespaceName, const std::set<std::string>& groups,
                MissingRights& rights, const std::function<bool(const Json&)>& isExempt = {});

}  // namespace gangline
