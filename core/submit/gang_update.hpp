#pragma once

#include "pipeline/record.hpp"
#include "reconcile/reconcile.hpp"
#include "submit/input.hpp"
#include "submit/suspension.hpp"
#include "submit/update_check.hpp"

namespace gangline {

/// What `apply` adds to a submission whose gang exists: the changes to its objects, and their order.
class GangUpdate {
 public:
  /// `observed` has only the objects of `state`. `gang` and `cluster` must outlive the update.
  GangUpdate(const InputGang& gang, const ObservedGang& observed, RunState state,
             const ClusterContext& cluster);

  /// False if the scheduler would not notice the change within the stored group.
  [[nodiscard]] bool keepsGroup() const { return keepsGroup_; }
  /// Set if the gang is suspended. It is updated as it is, and only then suspended or resumed.
  [[nodiscard]] const std::optional<SuspensionNote>& suspension() const { return note_; }
  /// Set if the gang is to be suspended afterwards.
  [[nodiscard]] std::optional<SuspensionNote> finalSuspension() const;

  /// Tries each change as a dry run. Returns why the gang cannot be changed in place; empty if it can.
  std::string check(const Plan& plan, std::vector<DesiredObject> objects, ObservedGang& observed);
  /// Whether the gang is to be suspended or resumed.
  [[nodiscard]] bool switchesSuspension() const {
    return endsSuspended_ != note_.has_value() && !state_.hasEnded;
  }
  /// The work has ended, and the change does not start it again.
  [[nodiscard]] bool hasEnded() const { return state_.hasEnded; }
  /// Whether the check has found anything to create or change.
  [[nodiscard]] bool hasChanges() const { return hasChanges_; }
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

  /// Creates and updates the objects. If that fails, the applier can revert the updates.
  void run(const Plan& plan, ObservedGang& observed, Applier& applier);
  /// Deletes what the plan no longer has, and suspends or resumes the gang. None of that is rolled back.
  void finish(const Plan& plan, ObservedGang& observed, Applier& applier) const;

 private:
  [[nodiscard]] bool isEdited(const ObservedGang& observed) const;
  [[nodiscard]] bool startsWorkAgain(const Plan& plan, const ObservedGang& observed) const;
  void dropWhatHasRun(const ObservedGang& observed);
  [[nodiscard]] std::string whyPodsCannotChange(const Plan& plan, const ObservedGang& observed) const;
  [[nodiscard]] std::string whyNotInPlace(const Plan& plan, const ObservedGang& observed) const;
  [[nodiscard]] std::string checkObjects(const Plan& plan, ObservedGang& observed);
  [[nodiscard]] MergeAdjustment adjustmentFor(const DesiredObject& planned, const Plan& plan) const;
  [[nodiscard]] bool isMoving(const Plan& plan) const;
  [[nodiscard]] bool mustStopFirst(const Plan& plan) const;
  void stopPods(ObservedGang& observed, Applier& applier) const;
  [[nodiscard]] bool mayRaiseMinimum(const Plan& plan) const;
  void reconcileEditing(const std::function<bool(Stage)>& isDue, ObservedGang& observed, Applier& applier);

  const InputGang* gang_;
  const ClusterContext* cluster_;
  RunState state_;
  Resizing resizing_;
  std::optional<Suspension> means_;  ///< Of the stored workload; empty for separate pods.
  std::optional<SuspensionNote> note_;
  bool endsSuspended_ = false;
  bool keepsGroup_ = true;
  bool changesCount_ = false;
  int storedPods_ = 0;  ///< How many pods the stored gang has, or asks for now.

  std::vector<DesiredObject> objects_;
  std::set<ObjectId> superseded_;
  bool hasChanges_ = false;
  std::vector<std::string> warnings_;
};

/// Deletes some of a gang's objects, and what a scheduler keeps for the groups among them that are not
/// `staying`.
void deleteSome(const std::set<ObjectId>& ids, const Record& staying, ObservedGang& observed,
                Applier& applier);

}  // namespace gangline
