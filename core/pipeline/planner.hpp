#pragma once

#include <map>
#include <memory>
#include <optional>

#include "gangline/plan.hpp"
#include "pipeline/intake.hpp"

namespace gangline {

/// What the rest of the input says about a workload.
struct Neighbours {
  UserGroup userGroup;
  int ordinal = 0;  ///< How many workloads before it have its `generateName`.
  /// The ResourceClaimTemplates and ResourceClaims, if there are any.
  std::shared_ptr<const std::map<ObjectId, Json>> claims = {};
};

/// What only a cluster can tell.
struct PlanContext {
  std::string runId;
  std::string groupVersion = {};
  /// By role, as admission leaves the pods; where that is not known, the manifest's size stands.
  std::vector<std::optional<PodSize>> sizes = {};
  std::optional<Json> userGroup = {};  ///< Its object, where the input does not have it.
  std::string group = {};              ///< The group's name, where that does not follow from `runId`.
};

struct PlanRequest {
  Intake intake;
  Neighbours neighbours = {};
  std::optional<PlanContext> context = {};  ///< Set when gangline itself is to create the gang.
  bool reportSteps = false;                 ///< Fills in `Plan::steps`.
};

/// Runs the templates and the steps. It does no I/O. `joining` gets that part of the scheduler's answer.
Plan plan(PlanRequest request, const PlannerConfig& config, std::optional<Joining>* joining = nullptr);

}  // namespace gangline
