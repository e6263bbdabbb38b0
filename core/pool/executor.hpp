#pragma once

#include <mutex>

#include "pool/pool_planner.hpp"
#include "reconcile/reconcile.hpp"

namespace gangline {

/// Carries out a PoolReconciler's actions on a cluster. The actions of one batch may run at once. Each throws
/// Error.
class Executor {
 public:
  /// `record` is the Application's. The cluster's client must send each request only once.
  Executor(ClusterContext cluster, PoolPlanner& planner, Json record, bool measuresPods);

  Answer operator()(const action::ReadRecord& read);
  Answer operator()(const action::SaveRecord& save);
  Answer operator()(const action::SyncGroup& sync);
  Answer operator()(const action::LookUp& lookUp) const;
  Answer operator()(const action::Remove& remove) const;
  Answer operator()(const action::Create& create) const;

  /// Reconciles the gang as ended or deleted, through a client that repeats its requests.
  void finish(GangSpec::Phase phase, const ClusterContext& cluster) const;

  /// The record was not there when it was last read or written.
  [[nodiscard]] bool isRecordGone() const { return isRecordGone_; }
  /// Whether this is the version of the record that was last read or written. It is thread-safe.
  [[nodiscard]] bool knows(const Json& record) const;

 private:
  Answer takeRecord(std::optional<Json> record);
  void measure(const WorkerSizes& sizes);
  [[nodiscard]] ObjectId podId(const std::string& name) const;
  [[nodiscard]] Answer answerAbout(const std::string& pod, const ObservedGang& observed) const;
  [[nodiscard]] bool isOurs(const Json& member) const;
  void deletePod(Json pod, const std::string& note) const;

  ClusterContext cluster_;
  PoolPlanner& planner_;
  bool measuresPods_;
  const Json owner_;

  mutable std::mutex mutex_;
  Json record_;
  bool isRecordGone_ = false;
  std::optional<WorkerSizes> measured_;
  std::set<ObjectId> kinds_;  ///< Of the objects that any plan so far has added.
};

}  // namespace gangline
