#pragma once

// Whose setting wins. Strongest first: a flag, gangline's annotation, the workload's own words, the config.

#include "pipeline/intake.hpp"

namespace gangline {

/// The strongest of a flag, the `stated` values in their order, and the config. A stated value that loses is
/// worth a warning.
Setting chooseSetting(const Layered& layers, const std::vector<StatedValue>& stated, Workload& workload);

/// Settles the gang's queue, priority class and timeout. Throws for one that the scheduler cannot be given.
void settleSettings(Intake& intake, const WorkloadAnnotations& annotations, const Settings& settings);

/// Throws. The webhook only warns, since the workload is already stored, and its pods may be replacing
/// running ones.
void refuseSetting(Intake& intake, const Origin& field, std::string_view reason);

inline FieldPath podsClassField() { return {"spec", "priorityClassName"}; }

/// The priority class of the first role that names one in `fields`.
StatedValue priorityClassOfPods(const Workload& workload, const std::vector<FieldPath>& fields);

}  // namespace gangline
