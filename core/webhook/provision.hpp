#pragma once

// A served gang's objects on the cluster. These only say what is wanted and what is there; the rest is as
// for `submit` and `gc`.

#include "webhook/pod_planner.hpp"

namespace gangline::webhook {

enum class Occasion {
  review,  ///< The pod is not stored yet, so only what comes before it is wanted.
  upkeep,
};

/// Creates, resizes and adopts the gang's objects. Any number of callers may at once.
void provide(const PodPlan& podPlan, Occasion occasion, const ClusterContext& cluster);

/// Releases those of `objects` that were there by `oldEnough`, unless a pod needs them and the work goes on.
/// False if one has changed meanwhile, so that this must be tried again.
[[nodiscard]] bool release(const GroupKey& group, const std::vector<ObjectId>& objects, Timestamp oldEnough,
                           bool isOver, const ClusterContext& cluster);

}  // namespace gangline::webhook
