#pragma once

#include "reconcile/reconcile.hpp"
#include "submit/gang_update.hpp"
#include "submit/group_names.hpp"
#include "submit/node_check.hpp"
#include "submit/preflight.hpp"

namespace gangline {

/// Everything that `submit` creates for a plan: an Application's record, and the plan's objects. With a
/// `suspension`, the workload is written so that it stays suspended.
std::vector<DesiredObject> submittedObjects(const Plan& plan, const Workload& workload, const Stamp& stamp,
                                            const std::optional<SuspensionNote>& suspension,
                                            const PlannerConfig& config);

/// Set if the gang's manifest asks for it to be created suspended.
std::optional<SuspensionNote> initialSuspensionOf(const InputGang& gang, const Kinds& kinds);

/// What the gangs of one `submit` or `apply` share.
struct SubmitContext {
  ClusterContext cluster;
  MissingRights& rights;
  Informant informant;
  const SubmitOptions& options;
  IfDifferent ifDifferent;
  GroupNames groupNames;
  NodeCheck& nodeCheck;
};

/// One gang on its way to the cluster.
class GangSubmission {
 public:
  /// Observes the gang, and checks and sizes what is yet to be created or changed. It changes nothing. Throws
  /// Error.
  GangSubmission(const InputGang& gang, const SubmitContext& context);

  [[nodiscard]] const std::vector<Diagnostic>& warnings() const { return warnings_; }
  /// The cluster had some object of the gang.
  [[nodiscard]] bool wasFound() const { return !state_.objects.empty() || replaced_; }
  /// The gang was on the cluster, or may be after a failure.
  [[nodiscard]] bool mayExist() const { return state_.hasStarted || isLeft_ || update_ || replaced_; }

  /// Makes the gang whole. If that fails, it rolls this run back and throws.
  Submitted run();

 private:
  [[nodiscard]] ObservedGang observeNow(const Client& client, MissingRights& rights) const;
  void observeRun();
  void startRun(const std::string& runId);
  void prepareCreation(Preflight& preflight);
  void prepareUpdate(Preflight& preflight, GangUpdate& update);
  void prepareReplacement(const std::optional<SuspensionNote>& suspension);
  [[nodiscard]] std::vector<DesiredObject> replan(const std::optional<SuspensionNote>& suspension);
  void planCreation(const std::optional<SuspensionNote>& suspension);
  void measure(Preflight& preflight);
  void checkCluster(Preflight& preflight);
  [[nodiscard]] bool hasCreationsLeft() const;
  void checkForLostPods();

  Submitted::Outcome create();
  Submitted::Outcome update(GangUpdate& update);
  void deleteReplaced(ObservedGang& old, Applier& applier);
  /// These two return why something may be left; empty if nothing is.
  [[nodiscard]] std::string rollBack(const Applier::Outcome& outcome);
  [[nodiscard]] std::string rollBackUpdate(Applier& applier);

  const InputGang* gang_;
  const SubmitContext* context_;
  Stamp stamp_;
  PlanContext planContext_;
  ObservedGang observed_;
  RunState state_;
  Plan plan_;
  std::vector<DesiredObject> objects_;
  std::optional<GangUpdate> update_;      ///< Set if the gang is changed in place.
  std::optional<ObservedGang> replaced_;  ///< Set if the gang that exists is deleted first.
  std::vector<Diagnostic> warnings_;
  bool isLeft_ = false;
};

}  // namespace gangline
