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

  /// Holds the lock for as long as it exists.
  struct Locked {
    std::unique_lock<std::mutex> lock;
    PoolReconciler* reconciler;

    PoolReconciler* operator->() const { return reconciler; }
  };

  Locked lock() { return {std::unique_lock(mutex_), &reconciler_}; }

  /// Like `lock`, and has the pool reconciled afterwards.
  Locked change() {
    Locked locked = lock();
    controller.enqueue({});
    return locked;
  }

  Controller<std::monostate> controller;

 private:
  std::mutex mutex_;
  PoolReconciler reconciler_;
};

/// What one process needs to manage an Application that has been launched.
struct PoolContext {
  ClusterContext cluster;
  SharedReconciler& shared;
  PoolPlanner& planner;
  const PoolOptions& options;
  const PoolListener& listener;
  std::function<bool()> removesAll;  ///< Says whether to delete everything at the end.
};

/// Waits for the Lease, and manages the pool until it ends or the cluster's client is stopped. `isLaunch`
/// says that this process has just created `record`.
PoolResult runPool(const PoolContext& context, const Json& record, bool isLaunch);

}  // namespace gangline
