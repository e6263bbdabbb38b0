#pragma once

#include <vector>

#include "reconcile/cluster_context.hpp"

namespace gangline {

/// False if it waited, and timed out.
bool deleteGangs(const std::vector<ObjectId>& gangs, const DeleteOptions& options,
                 const ClusterContext& cluster);

}  // namespace gangline
