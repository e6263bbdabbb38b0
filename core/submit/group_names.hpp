#pragma once

#include <set>

#include "kube/reader.hpp"
#include "submit/input.hpp"

namespace gangline {

/// What the gang's scheduler does when a group's counts change.
Resizing resizingOf(const InputGang& gang);

/// Chooses the name of a new run's group.
///
/// It is the name that `render` gives, so that `render | kubectl apply` finds the same group. But a scheduler
/// that sizes a group only once needs a new name for each run. So does a run whose name pods of an earlier
/// one still have, since the scheduler may count those.
class GroupNames {
 public:
  /// Lists pods once in each of the gangs' namespaces.
  GroupNames(const std::vector<InputGang>& gangs, const Reader& reader);

  /// Empty if the name is to be derived from the run id.
  [[nodiscard]] std::string nameFor(const InputGang& gang) const;

 private:
  std::set<std::pair<std::string, std::string>> inUse_;  ///< Namespace and group.
};

}  // namespace gangline
