// The part of `desired` that says what a gang gives back. It asks the scheduler's plugin, and never the
// cluster.
#pragma once

#include "reconcile/desired.hpp"

namespace gangline {

/// Marks as obsolete what the gang no longer needs, together with what its scheduler keeps for that.
void release(const GangSpec& spec, const ObservedGang& observed, const PlannerConfig& config,
             DesiredGang& gang);

Deletion& markObsolete(const Json& object, DesiredGang& gang);

/// The object came from `render`. Every workload that is created from one rendering names the same group.
bool isRenderedForGroup(const Json& object);

}  // namespace gangline
