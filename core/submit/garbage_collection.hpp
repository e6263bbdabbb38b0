#pragma once

#include "reconcile/cluster_context.hpp"

namespace gangline {

/// Releases the groups that nobody needs, and that have had no new member for `grace`. With no namespace, it
/// looks in all.
void collectGarbageIn(const std::string& namespaceName, Duration grace, const ClusterContext& cluster);

}  // namespace gangline
