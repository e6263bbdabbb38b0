#pragma once

#include <memory>
#include <mutex>

#include "pool/action.hpp"
#include "submit/input.hpp"

namespace gangline {

/// What the pipeline makes of an Application at whatever counts its pool has. It does no I/O, and is for any
/// thread. The functions that plan throw Error.
class PoolPlanner {
 public:
  /// Asks the scheduler how the gang is resized.
  PoolPlanner(const InputGang& gang, const PlannerConfig& config);

  [[nodiscard]] const ScaleBounds& bounds() const { return bounds_; }

  /// What the launch found. `launched` is the plan of the manifest's own counts.
  void settle(Plan launched, const Stamp& stamp);

  [[nodiscard]] const std::string& runId() const { return stamp_.run; }
  /// The objects that the steps added to that plan.
  [[nodiscard]] const Wanted& launchedParts() const { return launched_; }

  /// A gang with one pod of each role and size, to find out what admission makes of them.
  [[nodiscard]] InputGang sampleOf(const WorkerSizes& sizes) const;
  void useSizes(const WorkerSizes& sizes, std::vector<std::optional<PodSize>> measured);

  /// The objects that the steps add.
  Wanted groupParts(const std::shared_ptr<const PoolSpec>& spec);

  /// The pod, after any objects that its scheduler needs for it alone.
  Wanted podParts(const PodState& pod, const std::shared_ptr<const PoolSpec>& spec);

 private:
  /// The plan for one PoolSpec. Its pods are kept as text, which is a tenth the size.
  struct Edition {
    std::shared_ptr<const PoolSpec> spec;
    Wanted objects;
    std::map<std::pair<std::string, int>, std::string> pods;
  };

  const Edition& editionFor(const std::shared_ptr<const PoolSpec>& spec);
  [[nodiscard]] PlanRequest requestFor(const WorkerSizes& sizes, std::vector<Cast> casts,
                                       const std::string& runId) const;
  [[nodiscard]] Wanted plannedApart(const PodState& pod, const PoolSpec& spec) const;

  const PlannerConfig& config_;
  PlanRequest seed_;  ///< With one pod of each role.
  ScaleBounds bounds_;
  Stamp stamp_;
  Wanted launched_;
  PlanContext context_;
  WorkerSizes measuredFor_;

  std::mutex mutex_;
  Edition edition_;
};

}  // namespace gangline
