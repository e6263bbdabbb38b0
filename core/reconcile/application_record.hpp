#pragma once

// The ConfigMap that stands for an Application on a cluster. Its format is described in docs/cluster.md.

#include <optional>

#include "gangline/plan.hpp"
#include "kinds/workload.hpp"
#include "manifest/object_id.hpp"

namespace gangline {

struct ApplicationState {
  /// Every object has been created once, so a pod that is missing has finished or been lost.
  bool isLaunched;
  int minimum;
  /// A pool has taken it over, so its pods and its group may differ from the manifest.
  bool isPooled = false;
};

ObjectId applicationRecordId(const std::string& namespaceName, const std::string& application);

/// The new record is in the state `launching`.
Json makeApplicationRecord(const Plan& plan, const Workload& asRead);

bool isApplicationRecord(const Json& object);

bool isLaunchedRecord(const Json& object);
bool isPooledRecord(const Json& object);

/// Empty if the record is damaged, or has a format or a state of a later release.
std::optional<ApplicationState> readApplicationState(const Json& record);
/// The same for an object that need not be a record.
std::optional<ApplicationState> applicationStateOf(const Json& object);

/// The `state` that a pool writes.
inline constexpr const char* pooledState = "pooled";

/// The merge patch that marks a record as launched.
Json launchedPatch();

}  // namespace gangline
