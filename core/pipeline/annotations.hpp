#pragma once

// What a workload asks for through gangline's annotations.

#include <optional>
#include <string>

#include "kinds/workload.hpp"
#include "pipeline/planner_config.hpp"

namespace gangline {

struct WorkloadAnnotations {
  StatedValue scheduler;
  StatedValue queue;
  StatedValue priorityClass;
  StatedValue minAvailable;
  StatedValue requireTopology;
  StatedValue preferTopology;
};

/// It says so itself, or is a tool's own: a Helm hook, or what kustomize will not print.
bool isToBeLeftAlone(const Field& object);

/// Why an object that is left alone is, if it has asked for a scheduler or queue all the same.
std::optional<std::string> whyAnnotationsAreIgnored(const Field& object);

/// From the workload's objects and from its pods.
WorkloadAnnotations readAnnotations(Workload& workload);

/// What the workload object and its pods say in the first of `fields` that each has. Throws if they disagree.
StatedValue statedIn(Workload& workload, const std::vector<FieldPath>& fields);

/// An empty name stands for a gang's only role. Throws if there is no such role.
Role& roleNamed(std::string_view name, Gang& gang, const Origin& origin);

/// Sets the roles' minimums from `3` or `worker=3,ps=1`.
void applyMinAvailable(const StatedValue& given, Workload& workload);

/// Sets the minimum of all roles together from a scheduler's key.
void applyTotalMinimum(const StatedValue& given, Workload& workload);

/// The minimum of all roles together, if the workload states it in that plugin's own keys.
StatedValue schedulersMinimum(Workload& workload, const std::string& plugin, const PlannerConfig& config);

/// Applies the scheduler's key, and then gangline's annotation. Warns of a stated total that the gang does
/// not have.
void settleMinimum(const StatedValue& total, const StatedValue& annotation, Workload& workload);

/// The same for a workload on a cluster, whose roles may have been scaled or edited since it was annotated.
void applyStoredMinAvailable(Workload& workload, const std::string& plugin, const PlannerConfig& config);

}  // namespace gangline
