#pragma once

#include <optional>

#include "gangline/plan.hpp"
#include "pipeline/intake.hpp"

namespace gangline {

/// What the rest of the input says about a workload.
struct Neighbours {
  UserGroup userGroup;
  int ordinal = 0;  ///< How many workloads before it have its `generateName`.
};

/// Runs the templates and the steps. It does no I/O. Only with `reportSteps` does it fill in `Plan::steps`.
Plan plan(Intake intake, Neighbours neighbours, const Toolbox& toolbox, bool reportSteps);

}  // namespace gangline
