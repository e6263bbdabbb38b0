#pragma once

// Reads what limits a gang: the nodes, its namespace's ResourceQuotas and its scheduler's queues.

#include <optional>
#include <set>
#include <string>

#include "capacity/simulation.hpp"
#include "kube/reader.hpp"
#include "loader/inquiry.hpp"
#include "pipeline/planner_config.hpp"

namespace gangline {

/// Empty if the nodes cannot be listed. If not all pods can be listed, it counts those of `ownNamespaces`.
std::optional<NodeCapacity> readNodeCapacity(const Reader& reader, const std::set<std::string>& ownNamespaces,
                                             const PlannerConfig& config);

/// The key in `Node::held` for the pods of the gang's scheduler.
std::string holderFor(const Gang& gang, const Scheduler* scheduler, const PlannerConfig& config);

/// Adds the ResourceQuotas of the candidate's namespace.
void addQuotas(Candidate& candidate, const Informant& informant);

/// Adds the queues' limits, as the plugin reports them. `planned` is the gang as that plugin made it.
void addQueues(Candidate& candidate, const Gang& planned, const Scheduler& scheduler,
               const Informant& informant, const std::optional<NodeCapacity>& capacity);

/// True if the cluster is not ready for the gang, and false if the request itself failed.
bool isObstacle(const Error& error);

}  // namespace gangline
