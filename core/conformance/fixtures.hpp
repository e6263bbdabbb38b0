#pragma once

#include <vector>

#include "gangline/source.hpp"
#include "pipeline/planner_config.hpp"

namespace gangline::conformance {

/// How many pods the specimens have of which only one exists at first. No other count or amount is near it.
inline constexpr int tellingCount = 37;

/// One workload of each shape that a plugin can meet, with much of the user's in it.
std::vector<Source> fixturesFor(const SchedulerTraits& traits);

}  // namespace gangline::conformance
