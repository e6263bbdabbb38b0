#pragma once

#include "reconcile/reconcile.hpp"
#include "submit/preflight.hpp"

namespace gangline {

/// Everything that `submit` creates for a plan: an Application's record, and the plan's objects.
std::vector<DesiredObject> submittedObjects(const Plan& plan, const Workload& workload, const Stamp& stamp);

/// What the gangs of one `submit` share.
struct SubmitContext {
  ClusterContext cluster;
  MissingRights& rights;
  Informant informant;
  bool skipChecks;
};

/// One gang on its way to the cluster.
class GangSubmission {
 public:
  /// Observes the gang, and checks and sizes what is yet to be created. It changes nothing. Throws Error.
  GangSubmission(const InputGang& gang, const SubmitContext& context);

  [[nodiscard]] const std::vector<Diagnostic>& warnings() const { return warnings_; }
  /// The cluster had some object of the gang.
  [[nodiscard]] bool wasFound() const { return !state_.objects.empty(); }
  /// The gang was on the cluster, or may be after a failure.
  [[nodiscard]] bool mayExist() const { return state_.hasStarted || isLeft_; }

  /// Makes the gang whole. If that fails, it rolls this run back and throws.
  Submitted run();

 private:
  [[nodiscard]] ObservedGang observeNow(const Client& client, MissingRights& rights) const;
  void replan(const PlanContext& context);
  [[nodiscard]] bool hasCreationsLeft() const;
  void checkForLostPods();
  /// Returns why something may be left; empty if nothing is.
  [[nodiscard]] std::string rollBack(const Applier::Outcome& outcome);

  const InputGang* gang_;
  const SubmitContext* context_;
  Stamp stamp_;
  ObservedGang observed_;
  RunState state_;
  Plan plan_;
  std::vector<DesiredObject> objects_;
  std::vector<Diagnostic> warnings_;
  bool isLeft_ = false;
};

}  // namespace gangline
