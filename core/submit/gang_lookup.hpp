#pragma once

#include "reconcile/cluster_context.hpp"
#include "reconcile/observe.hpp"

namespace gangline {

/// What was rendered from a `generateName` is labelled with that stem, and not with the name that it got.
std::string stemOf(const Json& workload);

struct FoundGangs {
  std::vector<ObservedGang> gangs;    ///< Each with its workload, if that still exists.
  std::vector<std::string> absences;  ///< A message for each name that no gang has.

  /// Throws Error.
  void checkNoneIsMissing() const;
};

/// The gangs that the user has named, whichever command made them. A name may lack its kind. Throws Error if
/// a name stands for several gangs, or for one that cannot be seen whole.
FoundGangs findGangs(const std::vector<ObjectId>& names, const ClusterContext& cluster);

}  // namespace gangline
