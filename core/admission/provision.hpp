#pragma once

// A served gang's objects on the cluster. These only say what is wanted and what is there; the rest is as
// for `submit` and `gc`.

#include "admission/examination.hpp"

namespace gangline::admission {

/// Creates, resizes and adopts the objects of the stages up to `last`. Any number of callers may at once.
void provide(const Ruling& ruling, Stage last, const Site& site);

/// Releases those of `objects` that were there by `oldEnough`, unless a pod needs them and the work goes on.
/// False if one has changed meanwhile, so that this must be tried again.
[[nodiscard]] bool release(const GroupKey& group, const std::vector<ObjectId>& objects, Timestamp oldEnough,
                           bool isOver, const Site& site);

}  // namespace gangline::admission
