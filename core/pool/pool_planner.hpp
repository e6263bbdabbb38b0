#pragma once

#include <memory>
#include <mutex>

#include "pool/pod_state.hpp"
#include "pool/pool_record.hpp"
#include "reconcile/desired.hpp"
#include "submit/input.hpp"

namespace gangline {

/// Runs the pipeline for an Application at any counts. It does no I/O, and any thread may use it after
/// `setLaunchedPlan`. The functions that plan throw Error.
class PoolPlanner {
 public:
  /// Asks the scheduler how the gang is resized.
  PoolPlanner(const InputGang& gang, const PlannerConfig& config);

  [[nodiscard]] const GangKey& key() const { return key_; }
  [[nodiscard]] const ScaleBounds& bounds() const { return bounds_; }

  /// `launched` is the plan for the manifest's own counts. Call this before any function below.
  void setLaunchedPlan(Plan launched, const Stamp& stamp);

  [[nodiscard]] const std::string& runId() const { return stamp_.run; }
  /// The objects that the steps added to that plan.
  [[nodiscard]] const std::vector<DesiredObject>& launchedObjects() const { return launched_; }

  /// Returns a gang with one pod of each role and size, to find out what admission makes of them.
  [[nodiscard]] InputGang sampleOf(const WorkerSizes& sizes) const;
  void setMeasuredSizes(const WorkerSizes& sizes, std::vector<std::optional<PodSize>> measured);

  /// Returns the objects that the steps add.
  std::vector<DesiredObject> groupObjects(const std::shared_ptr<const PoolSpec>& spec);

  /// Returns the pod, and any objects that the scheduler needs for this pod alone.
  std::vector<DesiredObject> podObjects(const PodState& pod, const std::shared_ptr<const PoolSpec>& spec);

 private:
  /// The plan for one PoolSpec. Its pods are kept as text, which is a tenth the size.
  struct CachedPlan {
    std::shared_ptr<const PoolSpec> spec;
    std::vector<DesiredObject> objects;
    std::map<std::pair<std::string, int>, std::string> pods;
  };

  const CachedPlan& planFor(const std::shared_ptr<const PoolSpec>& spec);
  [[nodiscard]] PlanRequest requestFor(const WorkerSizes& sizes, std::vector<Cast> casts,
                                       const std::string& runId) const;
  [[nodiscard]] std::vector<DesiredObject> planOutsideGroup(const PodState& pod, const PoolSpec& spec) const;

  const PlannerConfig& config_;
  GangKey key_;
  PlanRequest baseRequest_;  ///< The gang's request, with one pod of each role.
  ScaleBounds bounds_;
  Stamp stamp_;
  std::vector<DesiredObject> launched_;
  PlanContext context_;
  WorkerSizes measuredFor_;

  std::mutex mutex_;
  CachedPlan cached_;
};

}  // namespace gangline
