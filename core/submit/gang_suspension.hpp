#pragma once

// `suspend` and `resume`. Each step is skipped if it has been done, so repeating the command finishes one
// that was killed. On a failure the steps are undone.

#include "reconcile/cluster_context.hpp"
#include "reconcile/observe.hpp"

namespace gangline {

/// Stops the pods, and then gives back what the gang's groups hold. `gang` includes its workload.
void suspendGang(ObservedGang& gang, const ClusterContext& cluster, bool isByManifest = false);

/// Restores what the groups hold, and then lets the pods start.
void resumeGang(ObservedGang& gang, const ClusterContext& cluster);

/// These two change nothing unless they find every gang, and its kind can be suspended.
void suspendGangs(const std::vector<ObjectId>& names, const ClusterContext& cluster);
void resumeGangs(const std::vector<ObjectId>& names, const ClusterContext& cluster);

}  // namespace gangline
