#pragma once

#include "pipeline/planner_config.hpp"

namespace gangline::test {

/// The built plugins, with that scheduler and the queue `team`, as `serve` loads them.
const PlannerConfig& plannerConfig(const std::string& scheduler);

}  // namespace gangline::test
