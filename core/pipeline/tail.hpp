#pragma once

#include "kinds/workload.hpp"
#include "pipeline/planner_config.hpp"

namespace gangline {

/// Nobody lowers a gang's minimum as its work ends if it is unwatched, or if its scheduler forbids that. So
/// this lowers it beforehand, to what the last pods can meet. A minimum that the user has stated stays.
void allowForTail(Workload& workload, const Scheduler& scheduler, bool isWatched);

}  // namespace gangline
