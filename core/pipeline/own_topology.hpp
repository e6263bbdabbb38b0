#pragma once

// A topology that a workload states in a scheduler's own keys.

#include <optional>

#include "kinds/workload.hpp"
#include "pipeline/planner_config.hpp"

namespace gangline {

struct OwnTopology {
  std::vector<TopologyConstraint> constraints = {};
  std::optional<Origin> origin = {};  ///< Of the first key. Empty if it states none.
  /// What it asks for that `constraints` cannot say.
  std::optional<Diagnostic> lostRequirement = {};
  std::optional<Diagnostic> lostPreference = {};
};

OwnTopology readOwnTopology(Workload& workload, const SchedulerMarks::TopologyKeys& keys,
                            const Settings& settings);

/// The node label of the level with that name, or else the text itself.
std::string nodeLabelOf(const std::string& level, const Settings& settings);

}  // namespace gangline
