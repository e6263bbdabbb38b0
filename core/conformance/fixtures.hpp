#pragma once

#include <vector>

#include "gangline/source.hpp"
#include "pipeline/planner_config.hpp"

namespace gangline::conformance {

/// The pod count of the fixtures in which only 1 pod exists at first. No other count or amount in the
/// fixtures is near 37, so a check can recognise this number in a plugin's answer.
inline constexpr int tellingCount = 37;

/// One workload of each shape that a plugin can meet, with many fields of the user's that the plugin must
/// preserve.
std::vector<Source> fixturesFor(const SchedulerTraits& traits);

}  // namespace gangline::conformance
