#pragma once

#include <vector>

#include "pipeline/planner_config.hpp"
#include "render/sheet.hpp"

namespace gangline {

/// The items' warnings in order, followed by the warnings about the input as a whole.
std::vector<Diagnostic> gatherWarnings(const std::vector<Sheet>& sheets, const PlannerConfig& config);

}  // namespace gangline
