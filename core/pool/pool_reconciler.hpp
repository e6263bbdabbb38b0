#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "pool/decision.hpp"
#include "pool/slow_start.hpp"

namespace gangline {

/// A pool without its I/O, its threads and its clock: it is told what has happened, and says what to do.
class PoolReconciler {
 public:
  /// `patience` is how long a request may take effect after it has failed.
  PoolReconciler(ScaleBounds bounds, const PoolOptions& options, Duration patience);

  // What the caller wants; WorkerPool describes each.
  void want(const Counts& changes);
  void addSize(const std::string& name, const WorkerSize& size);
  bool mark(const std::string& worker, bool isBusy);
  bool release(const std::string& worker);

  /// The Lease is taken, and `account` was read after that. `isLaunch` says that no pod was ever created.
  /// Throws if it has a size of the same name as the caller's, and other requests.
  void begin(const PoolRecord& stored, bool isLaunch);

  /// This process is done with its workers, so none may be given work.
  void close() { isClosed_ = true; }
  /// After that, those that had not ended have been deleted.
  void dismissAll(Deadline now);

  // What the cluster reports.
  void see(const PodState& pod, bool isGone, Deadline now);
  void seeList(const std::vector<PodState>& pods, Deadline now);
  /// Events are no more than hints of the record, since an old one would undo a change.
  void questionRecord() { isRecordInQuestion_ = true; }

  /// Each errand must be answered before the next wave is asked for.
  Batch next(Deadline now);
  void hear(const PoolAction& action, const Answer& answer, Deadline now);

  /// The workers that have started or ended since the last call.
  std::vector<Worker> takeNews() { return std::exchange(news_, {}); }
  std::vector<std::string> takeWarnings() { return std::exchange(warnings_, {}); }

  [[nodiscard]] std::vector<Worker> workers() const;
  [[nodiscard]] std::vector<RoleStatus> status() const;
  [[nodiscard]] const PoolStatus& poolStatus() const { return status_; }
  [[nodiscard]] int failureBudget() const;
  /// Its result is in the record.
  [[nodiscard]] bool hasEnded() const;
  [[nodiscard]] bool isSuperseded() const { return isSuperseded_; }
  /// No create may yet take effect.
  [[nodiscard]] bool isQuiet() const;

 private:
  /// With the caller's latest wishes.
  [[nodiscard]] Counts wanted() const;
  /// By how much those will change a count. Nothing is done meanwhile that they would undo.
  [[nodiscard]] int comingChange(const std::string& role) const;
  void takeNextCounts();
  void takeRecord(const PoolRecord& stored);
  void recount();
  void absorbEvents(Deadline now);
  void accountForEnd(const Member& member, Deadline now);
  Decision updateStatus(Deadline now);
  void adoptGroup(GroupShape group);

  Batch batchFor(Deadline now);
  void addLookUps(BatchBuilder& batch) const;
  void addRemovals(BatchBuilder& batch, const std::vector<std::string>& names);
  void addCreations(BatchBuilder& batch, const std::vector<Vacancy>& vacancies, Deadline now);
  [[nodiscard]] std::vector<std::string> failedPodsToClear() const;
  /// In that group, or else in any.
  [[nodiscard]] bool hasPods(std::optional<int> generation = {}) const;
  std::string nameFor(const PodState& pod);

  void hear(const action::ReadRecord& read, const Answer& answer, Deadline now);
  void hear(const action::SaveRecord& save, const Answer& answer, Deadline now);
  void hear(const action::SyncGroup& sync, const Answer& answer, Deadline now);
  void hear(const action::LookUp& lookUp, const Answer& answer, Deadline now);
  void hear(const action::Remove& remove, const Answer& answer, Deadline now);
  void hear(const action::Create& create, const Answer& answer, Deadline now);

  ScaleBounds manifestBounds_;
  PoolOptions options_;
  Duration patience_;

  PoolRecord stored_;
  PoolRecord unsaved_;  ///< The caller's, until the record has them.
  /// A round records the counts, shapes the group and sees to the pods. What is asked for meanwhile waits for
  /// the next, or a caller that keeps changing its mind would never get a pod.
  Counts nextCounts_;
  bool isInRound_ = false;
  PoolStatus status_;
  bool isRecordInQuestion_ = false;
  bool isSuperseded_ = false;
  bool isClosed_ = false;

  // What follows from those.
  ScaleBounds bounds_;
  std::shared_ptr<const PoolSpec> spec_;

  std::shared_ptr<const PoolSpec> synced_;
  Deadline groupDueAt_;
  bool isGroupIntact_ = false;

  Expectations expectations_;
  std::map<std::pair<std::string, int>, BackoffTimer> lossesByIndex_;
  Deadline lastFailure_;
  SlowStarts slowStarts_;
  /// Set while this process can know that a host name has not been a pod's name.
  std::optional<std::set<std::string>> usedHostNames_;
  int serial_ = 0;

  std::vector<Worker> news_;
  std::vector<std::string> warnings_;
};

}  // namespace gangline
