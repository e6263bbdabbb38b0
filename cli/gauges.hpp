#pragma once

// The use of nodes and queues, as bars and as JSON.

#include <string>
#include <vector>

#include "capacity/placement.hpp"

namespace gangline::cli {

/// A line for each. Of nodes, what `holder`'s pods use is set apart from what others' do.
std::string barsOf(const std::vector<Gauge>& gauges, const std::string& holder);

Json gaugesAsJson(const std::vector<Gauge>& gauges);

/// `volcano, queue team`
std::string routeOf(const std::string& scheduler, const std::string& queue);

}  // namespace gangline::cli
