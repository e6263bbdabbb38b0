#pragma once

#include <vector>

#include "gangline/source.hpp"
#include "pipeline/planner_config.hpp"

namespace gangline::conformance {

/// One workload of each shape that a plugin can meet, with many fields of the user's that the plugin must
/// preserve.
std::vector<Source> fixturesFor(const SchedulerTraits& traits);

}  // namespace gangline::conformance
