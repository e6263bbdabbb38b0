#pragma once

#include <memory>
#include <mutex>

#include "pool/action.hpp"
#include "reconcile/desired.hpp"
#include "submit/input.hpp"

namespace gangline {

/// What the pipeline makes of an Application at whatever counts its pool has. It does no I/O, and is for any
/// thread. The functions that plan throw Error.
class PoolPlanner {
 public:
  /// Asks the scheduler how the gang is resized.
  PoolPlanner(const InputGang& gang, const PlannerConfig& config);

  [[nodiscard]] const GangKey& key() const { return key_; }
  [[nodiscard]] const ScaleBounds& bounds() const { return bounds_; }

  /// What the launch found. `launched` is the plan of the manifest's own counts.
  void settle(Plan launched, const Stamp& stamp);

  [[nodiscard]] const std::string& runId() const { return stamp_.run; }
  /// The objects that the steps added to that plan.
  [[nodiscard]] const std::vector<DesiredObject>& launchedObjects() const { return launched_; }

  /// A gang with one pod of each role and size, to find out what admission makes of them.
  [[nodiscard]] InputGang sampleOf(const WorkerSizes& sizes) const;
  void useSizes(const WorkerSizes& sizes, std::vector<std::optional<PodSize>> measured);

  /// The objects that the steps add.
  std::vector<DesiredObject> groupObjects(const std::shared_ptr<const PoolSpec>& spec);

  /// The pod, after any objects that its scheduler needs for it alone.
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
  [[nodiscard]] std::vector<DesiredObject> plannedApart(const PodState& pod, const PoolSpec& spec) const;

  const PlannerConfig& config_;
  GangKey key_;
  PlanRequest seed_;  ///< With one pod of each role.
  ScaleBounds bounds_;
  Stamp stamp_;
  std::vector<DesiredObject> launched_;
  PlanContext context_;
  WorkerSizes measuredFor_;

  std::mutex mutex_;
  CachedPlan cached_;
};

}  // namespace gangline
