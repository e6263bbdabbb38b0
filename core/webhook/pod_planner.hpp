#pragma once

// The one way from a pod to its gang's plan: for a pod that is being admitted, and for one that is stored.

#include <optional>
#include <string>
#include <vector>

#include "pipeline/planner.hpp"
#include "webhook/kin.hpp"
#include "webhook/membership.hpp"
#include "webhook/office.hpp"

namespace gangline::webhook {

struct PodPlan {
  Plan plan;
  const Scheduler* scheduler = nullptr;
  Json pod = {};  ///< As it is to be, but for its gate.
  std::string run = {};
  Json owner = {};  ///< Null while nothing can own the gang's objects.

  /// Its objects may be changed to match a new plan.
  bool isResizable = false;
  /// The cluster bears out that it has opted in, and not only the request.
  bool isProven = false;
  // As in GangMembership.
  bool hasForecast = false;
  bool isOver = false;
  std::vector<std::string> roleLabels = {};
  /// The ConfigMap without which this pod's gang cannot be sized.
  std::string awaited = {};

  [[nodiscard]] GroupKey group() const { return GroupKey::of(pod); }
  /// Differs when the gang's pods are to be treated differently.
  [[nodiscard]] std::string digest() const;
};

/// It reads the cluster, and changes nothing.
class PodPlanner {
 public:
  /// For a pod that is being admitted, `request` tells that attempt from all others.
  PodPlanner(const Json& pod, const Office& office, ClusterContext cluster, std::string request = "");

  /// Empty if the pod is to be left alone. It may wait for a ConfigMap until `deadline`. Throws Error.
  std::optional<PodPlan> rule(Deadline deadline = {});

  /// Adds what the plugins say against the cluster to the warnings.
  void inspect(const PodPlan& podPlan);

  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }
  /// What Events are to be about; null until the cluster has borne out that there is a workload.
  [[nodiscard]] const Json& subject() const { return subject_; }

 private:
  [[nodiscard]] bool isStored() const { return request_.empty(); }
  [[nodiscard]] std::optional<GangMembership> findMembership(Deadline deadline);
  [[nodiscard]] bool isProven(const GangMembership& membership) const;
  [[nodiscard]] std::string runOf(const GangMembership& membership) const;
  void chooseSettings(GangMembership& membership, const std::string& run);
  [[nodiscard]] Json asPlanned(const GangMembership& membership) const;
  void checkLoosePod(const GangMembership& membership, const Kin& kin);
  [[nodiscard]] std::vector<std::optional<PodSize>> settleSizes(const GangMembership& membership) const;
  [[nodiscard]] Intake intakeOf(const GangMembership& membership) const;
  /// True if the gang's objects follow its size.
  [[nodiscard]] bool settleMinimums(Intake& intake, const GangMembership& membership, const Kin& kin) const;
  void warnOfWhatIsNotServed(const GangMembership& membership, const Plan& plan);

  const Office& office_;
  ClusterContext cluster_;
  std::string request_;
  std::string formerRun_;
  Json given_;

  Json namespace_;
  OwnerChain owners_;
  Presence presence_;
  PlannerConfig config_;
  Json subject_;
  std::vector<std::string> warnings_;
};

/// In the version of the scheduler's API that the cluster serves, for the toolbox's run.
Plan planOnCluster(Intake intake, const PlannerConfig& config, const Client& client,
                   std::vector<std::optional<PodSize>> sizes = {});

/// What the scheduler's plugin and the steps say against the cluster. None of it keeps a pod from waiting.
std::vector<std::string> objectionsTo(const Plan& plan, const Scheduler* scheduler,
                                      const ClusterContext& cluster);

/// Throws Error if there is none.
Json fetchNamespaceOf(const Json& object, const Client& client);

}  // namespace gangline::webhook
