#pragma once

#include "engines/properties.hpp"
#include "engines/sizing.hpp"

namespace gangline {

/// Counts and sizes the driver and the first executors from Spark's configuration. Of the keys that
/// spark-submit adds, this reads `spark.submit.deployMode` and `spark.kubernetes.resource.type`.
EngineSizing sizeSpark(const Properties& conf);

}  // namespace gangline
