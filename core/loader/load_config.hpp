#pragma once

#include "pipeline/planner_config.hpp"

namespace gangline {

/// Reads the templates and loads the plugins that `settings` select. A scheduler that only a workload
/// selects is loaded when it is first asked for.
PlannerConfig loadPlannerConfig(Settings settings);

}  // namespace gangline
