#pragma once

#include <mutex>
#include <variant>

#include "gangline/worker_pool.hpp"
#include "kube/controller.hpp"
#include "pool/pool_planner.hpp"
#include "pool/pool_reconciler.hpp"
#include "reconcile/cluster_context.hpp"

namespace gangline {

/// A PoolReconciler for several threads, and the Controller that runs it. A pool has only one key.
class SharedReconciler {
 public:
  explicit SharedReconciler(PoolReconciler reconciler) : reconciler_(std::move(reconciler)) {}

  template <typename Work>
  auto use(Work work) {
    const std::scoped_lock lock(mutex_);
    return work(reconciler_);
  }

  /// Like `use`, and has the pool reconciled afterwards.
  template <typename Work>
  auto change(Work work) {
    const std::scoped_lock lock(mutex_);
    controller.enqueue({});
    return work(reconciler_);
  }

  Controller<std::monostate> controller;

 private:
  std::mutex mutex_;
  PoolReconciler reconciler_;
};

/// What one process needs to keep an Application that has been launched.
struct PoolContext {
  ClusterContext cluster;
  SharedReconciler& shared;
  PoolPlanner& planner;
  const PoolOptions& options;
  const PoolListener& listener;
  std::function<bool()> removesAll;  ///< Asked at the end, whether to delete everything.
};

/// Waits for the Lease, and keeps the pool until it ends or the cluster's client is stopped. `isLaunch` says
/// that this process has just created `record`.
PoolResult runPool(const PoolContext& context, const Json& record, bool isLaunch);

}  // namespace gangline
