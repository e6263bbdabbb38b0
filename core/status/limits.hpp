#pragma once

// Reading what limits a gang: the nodes, its namespace's quotas and its scheduler's.

#include <optional>
#include <set>
#include <string>

#include "capacity/simulation.hpp"
#include "kube/reader.hpp"
#include "loader/inquiry.hpp"
#include "pipeline/planner_config.hpp"

namespace gangline {

/// Empty if the nodes cannot be seen. Where not all pods can be, it has those of `ownNamespaces`.
std::optional<NodeCapacity> readNodeCapacity(const Reader& reader, const std::set<std::string>& ownNamespaces,
                                             const PlannerConfig& config);

/// What a Room calls the pods of the gang's scheduler.
std::string holderFor(const Gang& gang, const Scheduler* scheduler, const PlannerConfig& config);

/// Adds the ResourceQuotas of its namespace.
void addQuotas(Candidate& candidate, const Informant& informant);

/// Adds what the plugin says of the queues. `planned` is the gang as that plugin made it.
void addQueues(Candidate& candidate, const Gang& planned, const Scheduler& scheduler,
               const Informant& informant, const std::optional<NodeCapacity>& room);

/// Whether the error says that the cluster is not ready for a gang, as opposed to a failure to ask.
bool isObstacle(const Error& error);

}  // namespace gangline
