#pragma once

#include <memory>
#include <mutex>

#include "launch/order.hpp"
#include "pool/errand.hpp"

namespace gangline {

/// What the pipeline makes of an Application at whatever counts its pool has. It does no I/O, and is for any
/// thread. The functions that plan throw Error.
class Blueprint {
 public:
  /// Asks the scheduler how the gang is resized.
  Blueprint(const OrderedGang& gang, const Toolbox& toolbox);

  [[nodiscard]] const Terms& terms() const { return terms_; }

  /// What the launch found. `launched` is the plan of the manifest's own counts.
  void settle(Plan launched, const Stamp& stamp);

  [[nodiscard]] const std::string& runId() const { return stamp_.run; }
  /// The objects that the steps added to that plan.
  [[nodiscard]] const Wanted& launchedParts() const { return launched_; }

  /// A gang with one pod of each role and size, to find out what admission makes of them.
  [[nodiscard]] OrderedGang sampleOf(const WorkerSizes& sizes) const;
  void useSizes(const WorkerSizes& sizes, std::vector<std::optional<PodSize>> measured);

  /// The objects that the steps add.
  Wanted groupParts(const std::shared_ptr<const Formation>& formation);

  /// The pod, after any objects that its scheduler needs for it alone.
  Wanted podParts(const PodState& pod, const std::shared_ptr<const Formation>& formation);

 private:
  /// The plan for one Formation. Its pods are kept as text, which is a tenth the size.
  struct Edition {
    std::shared_ptr<const Formation> formation;
    Wanted objects;
    std::map<std::pair<std::string, int>, std::string> pods;
  };

  const Edition& editionFor(const std::shared_ptr<const Formation>& formation);
  [[nodiscard]] PlanRequest requestFor(const WorkerSizes& sizes, std::vector<Cast> casts,
                                       const std::string& runId) const;
  [[nodiscard]] Wanted plannedApart(const PodState& pod, const Formation& formation) const;

  const Toolbox& toolbox_;
  PlanRequest seed_;  ///< With one pod of each role.
  Terms terms_;
  Stamp stamp_;
  Wanted launched_;
  Circumstances circumstances_;
  WorkerSizes measuredFor_;

  std::mutex mutex_;
  Edition edition_;
};

}  // namespace gangline
