#pragma once

// The use of nodes and queues, as bars and as JSON.

#include <string>
#include <vector>

#include "capacity/placement.hpp"

namespace gangline::cli {

/// One line for each gauge. A bar of nodes sets the usage of `holder`'s pods apart from the rest.
std::string barsOf(const std::vector<Gauge>& gauges, const std::string& holder);

Json gaugesAsJson(const std::vector<Gauge>& gauges);

/// `volcano, queue team`
std::string routeOf(const std::string& scheduler, const std::string& queue);

}  // namespace gangline::cli
