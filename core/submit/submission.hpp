#pragma once

#include <vector>

#include "reconcile/cluster_context.hpp"
#include "submit/input.hpp"

namespace gangline {

/// Checks every gang, and only then creates the first.
std::vector<Submitted> submitAll(Input input, const ClusterContext& cluster, const SubmitOptions& options);

/// Reports what would be created on an empty cluster.
std::vector<Submitted> previewAll(Input input, const PlannerConfig& config, Reporter& reporter, bool strict);

}  // namespace gangline
