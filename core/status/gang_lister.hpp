#pragma once

#include "pipeline/planner_config.hpp"
#include "status/live_gang.hpp"

namespace gangline {

/// Visits each gang of the namespace `scope`, or of all if that is empty, whichever command made it. Only one
/// gang at a time is held as a tree. A workload that cannot be read gets a warning, and its pods are a gang
/// by themselves.
void listGangs(const Reader& reader, const std::string& scope, const PlannerConfig& config,
               std::vector<Diagnostic>& warnings, const std::function<void(LiveGang)>& visit);

/// Does `work` for one gang, and returns its Error. An ApiError or a stop concerns all gangs, and is thrown.
std::optional<Diagnostic> faultIn(const std::function<void()>& work);

}  // namespace gangline
