#pragma once

#include "pipeline/intake.hpp"

namespace gangline {

/// Settles the gang's topology: from the flags, else the annotations, else its scheduler's own keys. Throws
/// for a requirement that the plugin would not understand.
void settleTopology(Intake& intake, const WorkloadAnnotations& annotations, const PlannerConfig& config);

}  // namespace gangline
