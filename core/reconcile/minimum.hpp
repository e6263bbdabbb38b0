// How many pods a gang needs now. It is decided while the gang is planned, since the scheduler's plugin
// writes that number into the group. All of it is pure.
#pragma once

#include "kinds/kinds.hpp"
#include "reconcile/observe.hpp"

namespace gangline {

/// Finished work needs no pod. With a higher minimum, the last pods would wait for others that never come.
int remainingMinimum(int minimum, Completions work);

/// A minimum falls to `wanted` at once, and rises only as far as the scheduler counts `present` pods.
int nextMinimum(int wanted, int current, int present);

/// What besides its pods bears on the minimum of a workload that a controller runs.
struct MinimumFacts {
  std::optional<std::size_t> role = {};  ///< A role that is known to have a pod, which may not be stored yet.
  bool raisesOnceBound = false;          ///< The scheduler evicts a running gang that is below its minimum.
  bool isFixed = false;                  ///< The group's minimum cannot be changed.

  static MinimumFacts under(const Resizing& resizing, std::optional<std::size_t> role = {}) {
    return {role, resizing.raisesOnceBound,
            resizing.growth == Resizing::Growth::follow && !resizing.whyNoShrink.empty()};
  }
};

/// Lowers the roles' minimums to what the scheduler can still meet.
void lowerMinimums(Workload& workload, const MinimumFacts& facts, const ObservedGang& observed);

/// For a workload with pods outside its group. The scheduler does not count those, so it would wait for
/// replacements that never come. One pod of `role` is then enough.
void allowForOutsiders(Workload& workload, std::size_t role);

}  // namespace gangline
