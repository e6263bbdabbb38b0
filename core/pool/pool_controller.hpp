#pragma once

#include "gangline/worker_pool.hpp"
#include "pool/desk.hpp"
#include "pool/pool_planner.hpp"
#include "reconcile/cluster_context.hpp"

namespace gangline {

/// What one process needs to keep an Application that has been launched.
struct Shift {
  ClusterContext cluster;
  Desk& desk;
  PoolPlanner& planner;
  const PoolOptions& options;
  const PoolListener& listener;
  /// Asked at the end: whether everything is to go.
  std::function<bool()> removesAll;
};

/// Waits for the Lease, and runs the PoolReconciler's errands until the pool ends or the site's client is
/// stopped. `isLaunch` says that this process has just created `record`.
PoolResult workShift(const Shift& shift, const Json& record, bool isLaunch);

}  // namespace gangline
