// The one way from a pod to its gang's plan, both for a pod that is being admitted and for one that is
// stored.
#pragma once

#include "reconcile/desired.hpp"
#include "reconcile/marks.hpp"
#include "webhook/lookups.hpp"
#include "webhook/membership.hpp"

namespace gangline::webhook {

struct PodPlan {
  Plan plan;  ///< Without its workload.
  const Scheduler* scheduler = nullptr;
  Json pod = {};  ///< The pod as it is to be, apart from its gate.
  std::string run = {};
  Json owner = {};           ///< Null while nothing can own the gang's objects.
  bool isResizable = false;  ///< The gang's objects may be patched to match a new plan.
  bool isProven = false;     ///< The cluster shows that the pod has opted in, and not only the request.
  bool isFirstPod = false;   ///< The gang has no unfinished pod yet.
  bool hasForecast = false;  ///< As in GangMembership, like the next two.
  bool hasEnded = false;
  std::vector<std::string> roleLabels = {};
  std::string awaited = {};  ///< The ConfigMap without which this pod's gang cannot be sized.
  std::vector<std::string> warnings = {};
  /// The record that the pod came with claims no change that gangline would not make.
  bool isRecordTrue = true;
  std::optional<Joining> joining = {};  ///< As in GangSpec, like the next.
  std::set<std::string> replacedRoles = {};

  [[nodiscard]] GangKey key() const { return GangKey::of(pod); }
  [[nodiscard]] GangSpec spec() const;
  /// The pod joins its group only after it is stored.
  [[nodiscard]] bool mustJoin() const { return membershipLabelOf(pod) == keys::pending; }
  /// The pod is stored with a gate, even if its gang's objects are there.
  [[nodiscard]] bool needsGate() const { return !awaited.empty() || mustJoin(); }
  /// Differs when the gang's pods are to be patched differently.
  [[nodiscard]] std::string digest() const;
};

class PodPlanner {
 public:
  /// `request` is the uid of the AdmissionRequest for a pod that is being admitted, and empty for a stored
  /// pod. `pod` must outlive the planner.
  PodPlanner(const Json& pod, const Lookups& lookups, std::string request = "");

  /// Empty if the pod is to be left alone. It may wait for a ConfigMap until `deadline`. Throws Error.
  std::optional<PodPlan> run(Deadline deadline = {});

  /// The object that Events are to be about; null until the cluster has shown that there is a workload.
  [[nodiscard]] const Json& subject() const { return subject_; }

 private:
  [[nodiscard]] bool isStored() const { return request_.empty(); }
  [[nodiscard]] std::optional<PodPlan> planPod(Deadline deadline);
  [[nodiscard]] bool isRecordTrue(const Json& planned) const;
  [[nodiscard]] std::optional<GangMembership> findMembership(Deadline deadline);
  [[nodiscard]] bool isProven(const GangMembership& membership) const;
  [[nodiscard]] std::string runOf(const GangMembership& membership) const;
  void chooseSettings(GangMembership& membership, const std::string& run);
  [[nodiscard]] Json asPlanned(const GangMembership& membership) const;
  void checkStatedCount() const;
  void checkLoosePod(const Workload& workload, PodPlan& result) const;
  [[nodiscard]] std::vector<std::optional<PodSize>> settleSizes(const GangMembership& membership) const;
  [[nodiscard]] Intake intakeOf(const GangMembership& membership) const;
  [[nodiscard]] std::string groupOfAttempt(const GangMembership& membership, const std::string& run) const;
  void settleMinimums(Intake& intake, const GangMembership& membership,
                      const std::optional<Resizing>& resizing, const std::string& run) const;
  void warnOfWhatIsNotServed(const GangMembership& membership, PodPlan& result) const;

  const Lookups& lookups_;
  std::string request_;
  const Json& received_;
  std::string formerRun_;
  std::string formerGroup_;
  Json given_;
  Json namespace_;
  OwnerChain owners_;
  ObservedGang observed_;
  PlannerConfig config_;
  Json subject_;
};

}  // namespace gangline::webhook
