#pragma once

#include "reconcile/cluster_context.hpp"

namespace gangline {

/// An id without a kind stands for any kind. Returns false if it waited, and timed out.
bool deleteGangs(const std::vector<ObjectId>& names, const DeleteOptions& options,
                 const ClusterContext& cluster);

}  // namespace gangline
