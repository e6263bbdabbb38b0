#pragma once

#include <mutex>

#include "pool/action.hpp"
#include "pool/pool_planner.hpp"
#include "reconcile/reconcile.hpp"

namespace gangline {

/// Carries out a PoolReconciler's actions on a cluster. The actions of one batch may run at once.
/// An action that fails throws Error.
class Executor {
 public:
  /// `record` is the Application's. The cluster's client must send each request only once.
  Executor(ClusterContext cluster, PoolPlanner& planner, Json record, bool measuresPods);

  ActionResult operator()(const action::GetRecord& get);
  ActionResult operator()(const action::UpdateRecord& update);
  ActionResult operator()(const action::SyncGroup& sync);
  ActionResult operator()(const action::GetPod& get) const;
  ActionResult operator()(const action::DeletePod& deletion) const;
  ActionResult operator()(const action::CreatePod& create) const;

  /// Reconciles the gang as ended or deleted, through a client that repeats its requests.
  void finish(GangSpec::Phase phase, const ClusterContext& cluster) const;

  /// The record was gone when it was last read or written.
  [[nodiscard]] bool isRecordGone() const { return isRecordGone_; }
  /// This version of the record is the one that was last read or written. Any thread may ask.
  [[nodiscard]] bool isLatest(const Json& record) const;

 private:
  ActionResult setRecord(std::optional<Json> record);
  void measure(const WorkerSizes& sizes);
  [[nodiscard]] ObjectId podId(const std::string& name) const;
  [[nodiscard]] ActionResult resultWith(const Json& pod) const;
  [[nodiscard]] bool isOurs(const Json& member) const;
  Json deletePod(const Json& pod, const std::string& note) const;  // NOLINT(*-use-nodiscard)

  ClusterContext cluster_;
  PoolPlanner& planner_;
  bool measuresPods_;
  const Json owner_;

  mutable std::mutex mutex_;
  Json record_;
  bool isRecordGone_ = false;
  std::optional<WorkerSizes> measured_;
  std::set<ObjectId> kinds_;  ///< The kinds of the objects that any plan so far has added.
};

}  // namespace gangline
