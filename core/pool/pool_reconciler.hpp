#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "pool/decision.hpp"
#include "pool/record_cache.hpp"
#include "pool/slow_start.hpp"

namespace gangline {

/// A pool without I/O, threads or a clock. The caller passes in what has happened, and gets the next actions.
class PoolReconciler {
 public:
  /// `requestTimeout` is how long a failed request may still take effect.
  PoolReconciler(const ScaleBounds& bounds, const PoolOptions& options, Duration requestTimeout);

  // WorkerPool describes these four.
  void want(const Counts& changes) { record_.queueCounts(changes); }
  void addSize(const std::string& name, const WorkerSize& size) { record_.addSize(name, size); }
  bool setBusy(const std::string& worker, bool isBusy);
  bool release(const std::string& worker);

  /// `stored` must have been read after the Lease was taken. `isLaunch` says that this process created the
  /// record. Throws if an added size conflicts with a stored one.
  void start(const PoolRecord& stored, bool isLaunch);
  /// From now on, no worker can be marked busy or released.
  void close() { isClosed_ = true; }
  /// The caller has deleted every pod that had not ended.
  void onAllDeleted(Deadline now);

  void onPodEvent(const PodState& pod, bool isGone, Deadline now);
  void onPodList(std::vector<PodState> pods, Deadline now);
  /// Has the record read again. An event's copy of it is not used, since a stale copy would undo a change.
  void invalidateRecord() { isRecordStale_ = true; }
  /// One of the objects that the plan adds, such as the group, was deleted.
  void invalidateGroup() { isGroupStale_ = true; }

  /// Every action of a batch must be passed to `onResult` before the next call.
  Batch nextBatch(Deadline now);
  void onResult(const PoolAction& action, const ActionResult& result, Deadline now);

  /// Returns the workers that have started or ended since the last call.
  std::vector<Worker> takeWorkerEvents() { return std::exchange(workerEvents_, {}); }
  std::vector<std::string> takeWarnings() { return record_.takeWarnings(); }

  [[nodiscard]] std::vector<Worker> workers() const;
  [[nodiscard]] std::vector<RoleStatus> status() const;
  [[nodiscard]] const PoolStatus& poolStatus() const { return record_.status; }
  /// The pool has a result, and the result is in the record.
  [[nodiscard]] bool hasEnded() const;
  [[nodiscard]] bool isSuperseded() const { return record_.isSuperseded(); }
  /// A create may still take effect.
  [[nodiscard]] bool hasPendingCreates() const;

 private:
  void handleTransitions(Deadline now, bool isFirstList = false);
  void onPodEnded(const TrackedPod& pod, Deadline now);
  Decision updateStatus(Deadline now);
  void setGroup(GroupShape group);

  void fillBatch(Deadline now);
  void offerDeletes(const std::vector<std::string>& names);
  void offerCreates(const std::vector<MissingPod>& pods, Deadline now);
  [[nodiscard]] std::vector<std::string> oldFailedPods() const;
  /// A live pod exists in the group of that generation, or without a generation, anywhere.
  [[nodiscard]] bool hasPods(std::optional<int> generation = {}) const;
  std::string newNameFor(const PodState& pod);

  void handle(const action::GetRecord& get, const ActionResult& result, Deadline now);
  void handle(const action::UpdateRecord& update, const ActionResult& result, Deadline now);
  void handle(const action::SyncGroup& sync, const ActionResult& result, Deadline now);
  void handle(const action::GetPod& get, const ActionResult& result, Deadline now);
  void handle(const action::DeletePod& deletion, const ActionResult& result, Deadline now);
  void handle(const action::CreatePod& create, const ActionResult& result, Deadline now);

  PoolOptions options_;
  Duration requestTimeout_;
  bool isClosed_ = false;

  RecordCache record_;
  bool isRecordStale_ = false;
  /// A round saves the counts, syncs the group, and then creates or deletes pods. New counts wait for the
  /// next round. Otherwise a caller that keeps changing them would never get a pod.
  bool isInRound_ = false;

  std::shared_ptr<const PoolSpec> syncedSpec_;
  Deadline nextGroupSync_;
  bool isGroupStale_ = false;
  bool isGroupIntact_ = false;  ///< This process started the current group, and the group has lost no pod.

  Expectations expectations_;
  SlowStart slowStart_;
  std::map<std::pair<std::string, int>, BackoffTimer> lossesByIndex_;
  Deadline lastFailure_;
  /// Only the process that launched the pool can know which host names have been used as pod names.
  std::optional<std::set<std::string>> usedHostNames_;
  int serial_ = 0;
  std::vector<Worker> workerEvents_;
};

}  // namespace gangline
