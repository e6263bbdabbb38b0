#pragma once

#include <optional>

#include "reconcile/desired.hpp"

namespace gangline {

/// The gang of a workload on a cluster that `render`, `submit` or `apply` wrote, as the workload now stands.
///
/// The flags, templates and options of that command are not known any more. So the scheduler's plugin is
/// asked about the gang at several sizes, and only the fields in which its answers differ are changed.
class StoredGang {
 public:
  /// Empty unless the workload has a record, and a group that gangline made for it alone. `observed` gives
  /// the pods, and the config says whether `serve` watches the gang. A pod for which `isOwned` is false
  /// sizes nothing. Throws Error.
  static std::optional<StoredGang> of(const Json& workload, const ObservedGang& observed,
                                      const PlannerConfig& config,
                                      const std::function<bool(const Json&)>& isOwned = {});

  /// Resizes the groups among `observed`, and gives back or restores what they hold. It creates and deletes
  /// nothing.
  [[nodiscard]] GangSpec spec(const ObservedGang& observed) const;

  /// Brings a new pod's labels and annotations in line with the workload's counts, and moves it to the
  /// scheduler's group `group`.
  void amendPod(Json& pod, const std::string& group) const;

  [[nodiscard]] const Gang& gang() const { return gang_; }
  [[nodiscard]] const Scheduler& scheduler() const { return *scheduler_; }
  [[nodiscard]] Resizing::Growth growth() const { return growth_; }
  /// As in Workload.
  [[nodiscard]] const std::string& attempt() const { return attempt_; }
  /// One of Kubernetes' own controllers creates the pods, and sends the first alone.
  [[nodiscard]] bool startsWithOnePod() const { return startsWithOnePod_; }

 private:
  StoredGang(Workload workload, const Scheduler& scheduler, Resizing::Growth growth);

  Gang gang_;
  const Scheduler* scheduler_;
  Resizing::Growth growth_;
  std::string attempt_;
  bool startsWithOnePod_;
  Json reference_;
};

/// The key of a workload that has a record.
GangKey storedKeyOf(const Json& workload);

}  // namespace gangline
