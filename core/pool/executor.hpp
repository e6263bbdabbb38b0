#pragma once

#include <functional>
#include <mutex>

#include "pool/pool_planner.hpp"
#include "reconcile/cluster_context.hpp"

namespace gangline {

/// Carries out a PoolReconciler's errands on a cluster. Those of one wave may run at once. Each throws what
/// it fails of.
class Executor {
 public:
  /// `record` is the Application's, and `site` sends each request once.
  Executor(ClusterContext cluster, PoolPlanner& planner, Json record, bool measuresPods);

  Answer operator()(const action::ReadRecord& read);
  Answer operator()(const action::SaveRecord& save);
  Answer operator()(const action::SyncGroup& sync);
  Answer operator()(const action::LookUp& lookUp) const;
  Answer operator()(const action::Remove& remove) const;
  Answer operator()(const action::Create& create) const;

  /// The record was not there when it was last read or written.
  [[nodiscard]] bool isRecordGone() const { return isRecordGone_; }
  /// Whether an event of the record tells nothing new. For any thread.
  [[nodiscard]] bool knows(const Json& record) const;

  enum class Clearance {
    group,  ///< With the pods that have not ended. The record, the Service and the ended pods stay.
    all,
  };
  /// `site` is one that repeats its requests.
  void clear(Clearance what, const ClusterContext& cluster);

 private:
  Answer takeRecord(std::optional<Json> record);
  void measure(const WorkerSizes& sizes);
  [[nodiscard]] Json podStub(const std::string& name) const;
  [[nodiscard]] Answer answerWith(const std::optional<Json>& pod) const;
  void noteKinds(const Wanted& parts, const Client& client);
  /// Of the kinds that the plans have had, all that has the gang's label.
  [[nodiscard]] std::vector<Json> addedObjects(const Client& client) const;

  ClusterContext cluster_;
  PoolPlanner& planner_;
  bool measuresPods_;
  const Json owner_;
  const std::string gang_;

  mutable std::mutex mutex_;
  Json record_;
  bool isRecordGone_ = false;
  std::optional<WorkerSizes> measured_;
  std::map<std::pair<std::string, std::string>, Query> kinds_;
};

}  // namespace gangline
