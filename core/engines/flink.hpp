#pragma once

#include "engines/properties.hpp"
#include "engines/sizing.hpp"

namespace gangline {

/// What Flink's configuration does not say about a cluster.
struct FlinkShape {
  /// Something else creates all pods. Otherwise the running JobManager creates the TaskManagers.
  bool isStandalone = false;
  /// It has no job of its own.
  bool isSession = false;
  /// A number of TaskManagers that the user has stated.
  Property replicas = {};
};

/// The JobManagers and the first TaskManagers. The job's parallelism is `parallelism.default`.
EngineSizing sizeFlink(const Properties& conf, const FlinkShape& shape);

}  // namespace gangline
