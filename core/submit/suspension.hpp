#pragma once

// How a workload object says that it is suspended. docs/cluster.md describes the annotation
// gangline.dev/suspended, in which gangline notes what `resume` is to restore. Nothing here asks the cluster.

#include "kinds/kinds.hpp"
#include "pipeline/planner_config.hpp"
#include "system/clock.hpp"

namespace gangline {

struct SuspensionNote {
  bool isByManifest = false;  ///< Then `apply` resumes the gang once the manifest no longer asks for it.
  std::optional<Timestamp> since = {};  ///< Empty if the gang was created suspended, and has had no pods.
  std::optional<int> replicas = {};     ///< The count to restore.
  std::string queue = {};               ///< The queue to restore.
};

/// Empty if there is none. Throws Error if it is damaged or of a later format.
std::optional<SuspensionNote> readSuspensionNote(const Json& workload);

/// The means by which one workload is suspended: its kind's field, and its scheduler's rules.
class Suspension {
 public:
  /// `workload` is stored or planned under the plugin `scheduler`. Throws Error.
  Suspension(const Json& workload, const std::string& scheduler, const PlannerConfig& config);

  /// Why the workload cannot be suspended; empty if it can.
  [[nodiscard]] std::string whyNot() const;
  [[nodiscard]] bool hasField() const { return field_.has_value(); }
  [[nodiscard]] const SuspensionRules& rules() const { return rules_; }

  [[nodiscard]] bool isSuspended(const Json& stored) const;

  /// `stored` as `suspend` leaves it. A field that the scheduler sets is left to the scheduler.
  [[nodiscard]] Json suspended(Json stored, SuspensionNote note) const;
  /// A planned workload as it is written while its gang is suspended.
  [[nodiscard]] Json plannedAsSuspended(Json planned, SuspensionNote note) const;
  [[nodiscard]] Json resumed(Json stored) const;

  /// The kind is suspended by its count, and the manifest does not state that.
  [[nodiscard]] bool leavesCountOpen(const Json& manifest) const;
  /// `suspend` and `resume` write the count, which an update would then take for a field that its manifest
  /// has dropped.
  void keepCount(Json& updated, const Json& stored) const;
  /// Keeps an update from starting or stopping a workload behind the back of a scheduler that admits it.
  void keepAdmission(Json& updated, const Json& stored) const;

 private:
  std::string kind_;
  std::optional<SuspendField> field_;
  SuspensionRules rules_;
};

/// Whether a manifest asks to be suspended; empty if it does not say.
std::optional<bool> asksForSuspension(const Json& manifest, const Kinds& kinds);

}  // namespace gangline
