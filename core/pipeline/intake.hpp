#pragma once

#include <string>

#include "gangline/plan.hpp"
#include "kinds/workload.hpp"
#include "pipeline/annotations.hpp"
#include "pipeline/planner_config.hpp"

namespace gangline {

struct Setting {
  std::string value;
  std::string source;  ///< For people: a field, a flag or the config.
};

/// A workload that has its scheduler, queue and minimums settled, and is ready for the steps.
struct Intake {
  Workload workload;
  const Scheduler* scheduler = nullptr;  ///< nullptr under `none`.
  /// The selected scheduler's group that the manifest already names.
  std::string userGroup = {};
  /// What `--overwrite` removed. It is gone for good, so `workload.objects` no longer has it.
  StepReport removed = {};
  /// The other scheduler's group that `--overwrite` took the workload out of.
  std::string rivalGroup = {};
  /// Edits that update the manifest's own fields where a stronger setting, such as a flag, has overridden
  /// them.
  std::vector<Edit> overruled = {};
  /// The PriorityClass that the operator's field or the pods name, if no stronger setting does.
  StatedValue podsClass = {};
  Plan::Sources sources = {};
};

/// The schedulerName to give the pods: from the settings, or else the plugin's default.
std::string schedulerNameFor(const Scheduler& scheduler, const PlannerConfig& config);

Intake admit(Workload workload, const PlannerConfig& config);

/// The name that makes an ownerless pod one gang with others: its label, or the group that it already
/// names. Empty for a pod on its own.
std::string sharedGangName(const Field& pod, const PlannerConfig& config);

/// The text in the first of `fields` that has any.
std::string_view statedValue(const Json& holder, const std::vector<FieldPath>& fields);

/// The queue that the workload object names in the scheduler's own keys, or else its pods.
std::string_view queueStatedBy(const Gang& gang, const SchedulerTraits& traits);

/// The value that every pod of the gang has in one of `fields`; empty if they do not agree.
std::string_view agreedValue(const Gang& gang, const std::vector<FieldPath>& fields);

}  // namespace gangline
