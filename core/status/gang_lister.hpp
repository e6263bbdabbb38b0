#pragma once

// Finding the gangs on a cluster, whichever command made them.

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "status/live_gang.hpp"
#include "status/view.hpp"

namespace gangline {

/// Visits each gang of the namespace `scope`, or of all if that is empty. Only one at a time is held as a
/// tree. What cannot be read is added to `warnings`, and its pods are then a gang by themselves.
void listGangs(const View& view, const std::string& scope, const PlannerConfig& config,
               std::vector<Diagnostic>& warnings, const std::function<void(LiveGang)>& visit);

}  // namespace gangline
