#pragma once

#include <vector>

#include "reconcile/cluster_context.hpp"
#include "reconcile/run_state.hpp"
#include "submit/input.hpp"

namespace gangline {

/// Checks every gang, and only then creates or changes the first.
std::vector<Submitted> submitAll(Input input, const ClusterContext& cluster, const SubmitOptions& options,
                                 IfDifferent ifDifferent = IfDifferent::fail);

/// Reports what would be created on an empty cluster.
std::vector<Submitted> previewAll(Input input, const PlannerConfig& config, Reporter& reporter, bool strict);

}  // namespace gangline
