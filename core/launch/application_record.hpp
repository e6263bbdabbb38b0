#pragma once

// The ConfigMap that stands for an Application on a cluster. Its format is described in docs/cluster.md.

#include <optional>

#include "gangline/plan.hpp"
#include "kinds/workload.hpp"
#include "manifest/object_id.hpp"

namespace gangline {

struct ApplicationState {
  /// All of it has been created once. A pod that is missing after that is finished or lost, not yet to come.
  bool isLaunched;
  int minimum;
};

ObjectId applicationRecordId(const Gang& gang);

/// Not launched yet.
Json makeApplicationRecord(const Plan& plan, const Workload& asRead);

bool isApplicationRecord(const Json& object);

/// Empty if the record is damaged, or has a format or a state of a later release.
std::optional<ApplicationState> readApplicationState(const Json& record);

/// The merge patch that marks a record as launched.
Json launchedPatch();

}  // namespace gangline
