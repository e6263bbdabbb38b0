#pragma once

// Manifests that are already meant for some other scheduler.

#include <string_view>

#include "kinds/workload.hpp"
#include "pipeline/planner_config.hpp"

namespace gangline {

/// Throws at the first field that belongs to another scheduler, or to the operator's own gang. With
/// `--overwrite` it removes them all instead, and says which they were.
StepReport removeRivals(Workload& workload, const Scheduler& selected, const PlannerConfig& config);

/// Whether a label or annotation is one of an installed scheduler's.
bool isSchedulersKey(std::string_view key, const PlannerConfig& config);

/// Removes from a pod every label and annotation that ties it to one of the scheduler's groups or queues.
void removeOwnKeys(Json& pod, const Scheduler& scheduler, const PlannerConfig& config);

/// Removes a group that a scheduler's own webhook has given the pod for want of one.
void removeDefaultGroup(Json& pod, const PlannerConfig& config);

/// The group that a pod names for any installed scheduler that it is meant for; empty if none.
std::string_view markedGroupOf(const Json& pod, const PlannerConfig& config);

/// The installed plugin that a pod is meant for; nullptr if none. If several match, a plugin that binds no
/// pods itself, such as Kueue's, wins.
const SchedulerMarks* marksOn(const Json& pod, const PlannerConfig& config);

/// The name under which reports show a pod's usage: the plugin's name if the plugin binds no pods itself, or
/// else the pod's schedulerName.
std::string holderOf(const Json& pod, const PlannerConfig& config);

/// True if `schedulerName` is certain not to be the selected scheduler under another name.
bool namesAnotherScheduler(std::string_view schedulerName, const Scheduler& selected,
                           const PlannerConfig& config);

}  // namespace gangline
