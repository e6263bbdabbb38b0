#pragma once

#include "engines/properties.hpp"
#include "engines/sizing.hpp"

namespace gangline {

/// The driver and the first executors, from Spark's own keys. Of those that spark-submit adds, it reads
/// `spark.submit.deployMode` and `spark.kubernetes.resource.type`.
EngineSizing sizeSpark(const Properties& conf);

}  // namespace gangline
