#pragma once

#include "kinds/workload.hpp"
#include "pipeline/planner_config.hpp"

namespace gangline {

/// Nobody lowers an unwatched gang's minimum as its work ends. So this lowers it beforehand, to what the last
/// pods can meet. A minimum that the user has stated stays.
void allowForTail(Workload& workload, const Scheduler& scheduler);

}  // namespace gangline
