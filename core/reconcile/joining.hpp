// The part of `desired` for a group that fails if it gets more pods than it has places for.
//
// Any number of processes may let pods join at once. So each first claims the places, by one conditional
// write to the group, and patches a pod only once the group names it.
#pragma once

#include <set>
#include <string>

#include "reconcile/desired.hpp"

namespace gangline {

/// Decides for each pod of `gang.ungated` whether it joins the group, goes on as surplus, or waits for a
/// place that is about to be free. It also marks as obsolete the pods that keep a place from being used.
void joinPods(const GangSpec& spec, const ObservedGang& observed, const PlannerConfig& config,
              DesiredGang& gang);

/// The uids of the pods that have places in the group, and may not have joined it yet.
std::set<std::string> claimsOn(const Json& group);

}  // namespace gangline
