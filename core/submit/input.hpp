#pragma once

#include <string>
#include <vector>

#include "gangline/source.hpp"
#include "manifest/label_selector.hpp"
#include "reconcile/diff.hpp"
#include "reconcile/stamp.hpp"

namespace gangline {

struct InputGang {
  PlanRequest request;
  Plan draft;              ///< Made without the cluster.
  bool isForPool = false;  ///< Then the launch ends before the pods, which are the pool's to create.

  [[nodiscard]] const Workload& workload() const { return request.intake.workload; }
  /// Of the gang as a whole, even where that is several pods.
  [[nodiscard]] Origin origin() const;
};

/// What the input asks to have on the cluster.
struct Input {
  std::vector<InputGang> gangs;
  std::vector<Parsed> others;
  std::vector<Diagnostic> warnings;  ///< Besides those of the plans.
};

/// Only what `selector` matches is ordered. Every object gets a name and a namespace.
Input readInputGangs(std::vector<Source> sources, const PlannerConfig& config, const LabelSelector& selector,
                     const std::string& usualNamespace);

/// The plan's objects, stamped and in their stages.
Wanted plannedParts(const Plan& plan, const Stamp& stamp);
/// The same after an Application's record.
Wanted partsOf(const Plan& plan, const Workload& workload, const Stamp& stamp);
DesiredObject stampedPart(Json object, Stage stage, Stamp stamp);

}  // namespace gangline
