#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "pool/pool_record.hpp"

namespace gangline {

/// The pool's record as it was last read, with this process's unsaved changes on top.
class RecordCache {
 public:
  RecordCache(ScaleBounds manifestBounds, GroupShape firstGroup);

  /// The counts reach `spec` only with `applyQueuedCounts`. Throws if a count is not allowed.
  void queueCounts(const Counts& changes);
  /// Returns false if no count was queued.
  bool applyQueuedCounts();
  /// Throws if the size is not valid.
  void addSize(const std::string& name, const WorkerSize& size);
  void setGroup(GroupShape group);

  /// Starts the next attempt from the stored status. Throws if an added size conflicts with a stored one.
  void takeOver(const PoolRecord& stored);
  void onRead(const PoolRecord& stored);
  void onSaved(const PoolRecord& changes, const PoolRecord& stored);
  /// The write may or may not have happened, so the status counts as unsaved.
  void onSaveFailed() { stored_.status.reset(); }

  [[nodiscard]] const ScaleBounds& bounds() const { return bounds_; }
  /// The pointer changes only when the spec does.
  [[nodiscard]] const std::shared_ptr<const PoolSpec>& spec() const { return spec_; }
  /// Returns the counts as they will be once the queued counts are applied.
  [[nodiscard]] Counts wantedCounts() const;
  /// Returns how many pods the queued counts will add to the role, or a negative number.
  [[nodiscard]] int queuedChange(const std::string& role) const;
  /// Empty if the stored record is up to date.
  [[nodiscard]] std::optional<PoolRecord> unsavedChanges() const;
  [[nodiscard]] bool isStatusSaved() const { return stored_.status == status; }
  /// A later process has written the record.
  [[nodiscard]] bool isSuperseded() const {
    return stored_.status && stored_.status->attempt > status.attempt;
  }
  std::vector<std::string> takeWarnings() { return std::exchange(warnings_, {}); }

  PoolStatus status;  ///< Change its `group` only through `setGroup`.

 private:
  void updateSpec();

  ScaleBounds manifestBounds_;
  PoolRecord stored_;
  PoolRecord unsaved_;
  Counts queuedCounts_;
  ScaleBounds bounds_;  ///< The manifest's bounds, with a role for each size.
  std::shared_ptr<const PoolSpec> spec_;
  std::vector<std::string> warnings_;
};

}  // namespace gangline
