#pragma once

// The shipped kinds, as kinds.cpp lists them.

#include <string_view>

#include "kinds/kinds.hpp"

namespace gangline {

Workload readApplication(Parsed object);
Workload readCronJob(Parsed object);
Workload readDeployment(Parsed object);
Workload readFlinkDeployment(Parsed object);
Workload readJob(Parsed object);
Workload readPod(Parsed object);
Workload readRayCluster(Parsed object);
Workload readRayJob(Parsed object);
Workload readRayService(Parsed object);
Workload readSparkApplication(Parsed object);
Workload readStatefulSet(Parsed object);

Kind jobSetKind();
Kind leaderWorkerSetKind();
Kind mpiJobKind();
Kind pyTorchJobKind();
Kind tfJobKind();

bool jobHasEnded(const Json& job);
bool rayJobHasEnded(const Json& job);
bool sparkApplicationHasEnded(const Json& application);

std::string_view whyRayJobIsNoGang(const Json& job);

}  // namespace gangline
