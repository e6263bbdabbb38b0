#pragma once

// The shipped kinds that are in C++, as shipped.cpp lists them.

#include <string_view>

#include "kinds/kinds.hpp"

namespace gangline {

/// For a kind that needs no other kind or object.
inline Kind::Read alone(Workload (*read)(Parsed)) {
  return [read](Parsed object, const Kinds& /*kinds*/) { return read(std::move(object)); };
}

Workload readApplication(Parsed object);
Workload readDeployment(Parsed object);
Workload readFlinkDeployment(Parsed object);
Workload readJob(Parsed object);
Workload readPod(Parsed object);
Workload readRayCluster(Parsed object);
Workload readRayJob(Parsed object);
Workload readSparkApplication(Parsed object);
Workload readStatefulSet(Parsed object);

Kind apacheSparkApplicationKind();
Kind jobSetKind();
Kind leaderWorkerSetKind();
Kind sparkApplicationKind();
Kind trainJobKind();

bool jobHasEnded(const Json& job);
bool rayJobHasEnded(const Json& job);

std::string_view whyRayJobIsNoGang(const Json& job);

}  // namespace gangline
