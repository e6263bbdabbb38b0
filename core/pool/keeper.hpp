#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "pool/decision.hpp"
#include "pool/lanes.hpp"

namespace gangline {

/// A pool without its I/O, its threads and its clock: it is told what has happened, and says what to do.
class Keeper {
 public:
  /// `patience` is how long a request may take effect after it has failed.
  Keeper(Terms terms, const PoolOptions& options, Duration patience);

  // What the caller wants; WorkerPool describes each.
  void want(const Counts& changes);
  void addSize(const std::string& name, const WorkerSize& size);
  bool mark(const std::string& worker, bool isBusy);
  bool release(const std::string& worker);

  /// The Lease is taken, and `account` was read after that. `isLaunch` says that no pod was ever created.
  /// Throws if it has a size of the same name as the caller's, and other requests.
  void begin(const Account& account, bool isLaunch);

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
  Wave next(Deadline now);
  void hear(const Errand& errand, const Answer& answer, Deadline now);

  /// The workers that have started or ended since the last call.
  std::vector<Worker> takeNews() { return std::exchange(news_, {}); }
  std::vector<std::string> takeWarnings() { return std::exchange(warnings_, {}); }

  [[nodiscard]] std::vector<Worker> workers() const;
  [[nodiscard]] std::vector<RoleStatus> status() const;
  [[nodiscard]] const Ledger& ledger() const { return ledger_; }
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
  void takeWishes();
  void takeAccount(const Account& account);
  void recount();
  void absorbTidings(Deadline now);
  void accountForEnd(const Member& member, Deadline now);
  Decision settleLedger(Deadline now);
  void adoptGroup(GroupShape group);

  Wave waveFor(Deadline now);
  void addLookUps(WaveBuilder& wave) const;
  void addRemovals(WaveBuilder& wave, const std::vector<std::string>& names);
  void addCreations(WaveBuilder& wave, const std::vector<Vacancy>& vacancies, Deadline now);
  [[nodiscard]] std::vector<std::string> failedPodsToClear() const;
  /// In that group, or else in any.
  [[nodiscard]] bool hasPods(std::optional<int> generation = {}) const;
  std::string nameFor(const PodState& pod);

  void hear(const errand::ReadRecord& read, const Answer& answer, Deadline now);
  void hear(const errand::SaveRecord& save, const Answer& answer, Deadline now);
  void hear(const errand::SyncGroup& sync, const Answer& answer, Deadline now);
  void hear(const errand::LookUp& lookUp, const Answer& answer, Deadline now);
  void hear(const errand::Remove& remove, const Answer& answer, Deadline now);
  void hear(const errand::Create& create, const Answer& answer, Deadline now);

  Terms manifestTerms_;
  PoolOptions options_;
  Duration patience_;

  Account stored_;
  Account wishes_;  ///< The caller's, until the record has them.
  /// A round records the counts, shapes the group and sees to the pods. What is asked for meanwhile waits for
  /// the next, or a caller that keeps changing its mind would never get a pod.
  Counts laterWishes_;
  bool isInRound_ = false;
  Ledger ledger_;
  bool isRecordInQuestion_ = false;
  bool isSuperseded_ = false;
  bool isClosed_ = false;

  // What follows from those.
  Terms terms_;
  std::shared_ptr<const Formation> formation_;

  std::shared_ptr<const Formation> synced_;
  Deadline groupDueAt_;
  bool isGroupIntact_ = false;

  Roster roster_;
  std::map<std::pair<std::string, int>, Backoff> lossesByIndex_;
  Deadline lastFailure_;
  Lanes lanes_;
  /// Set while this process can know that a host name has not been a pod's name.
  std::optional<std::set<std::string>> usedHostNames_;
  int serial_ = 0;

  std::vector<Worker> news_;
  std::vector<std::string> warnings_;
};

}  // namespace gangline
