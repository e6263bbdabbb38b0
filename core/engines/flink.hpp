#pragma once

#include "engines/properties.hpp"
#include "engines/sizing.hpp"

namespace gangline {

/// What Flink's configuration does not say about a cluster.
struct FlinkShape {
  /// In standalone mode, a controller other than Flink creates all pods. Otherwise the running JobManager
  /// creates the TaskManagers.
  bool isStandalone = false;
  /// A session cluster has no job of its own.
  bool isSession = false;
  /// A number of TaskManagers that the user has stated.
  Property replicas = {};
};

/// Counts and sizes the JobManagers and the first TaskManagers. The job's parallelism is
/// `parallelism.default`.
EngineSizing sizeFlink(const Properties& conf, const FlinkShape& shape);

}  // namespace gangline
