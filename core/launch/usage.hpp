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
  /// The needed groups, each with the plugins that those who need it are under; empty text for any.
  std::set<std::pair<std::string, std::string>> neededUnder = {};

  /// Nothing hides that might name a group of that workload.
  [[nodiscard]] bool isCertainFor(const ObjectId& workload) const;

  /// A workload keeps its group's name when it is rendered for another scheduler.
  [[nodiscard]] bool isNeededUnder(const std::string& group, const std::string& plugin) const {
    return neededUnder.contains({group, plugin}) || neededUnder.contains({group, ""});
  }

  /// Each scheduler has its own keys, so a group's name counts wherever in the object it stands.
  void note(const Json& object, const std::set<std::string>& groups, const Toolbox& toolbox);
};

/// Objects for which `isExempt` holds do not count.
Usage findUsage(const Site& site, const std::string& namespaceName, const std::set<std::string>& groups,
                MissingRights& rights, const std::function<bool(const Json&)>& isExempt = {});

}  // namespace gangline
