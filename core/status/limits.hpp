#pragma once

// Reading what limits a gang: the nodes, its namespace's quotas and its scheduler's.

#include <optional>
#include <set>
#include <string>

#include "capacity/simulation.hpp"
#include "status/view.hpp"

namespace gangline {

/// Empty if the nodes cannot be seen. Where not all pods can be, it has those of `ownNamespaces`.
std::optional<NodeCapacity> readNodeCapacity(const View& view, const std::set<std::string>& ownNamespaces,
                                             const PlannerConfig& config);

/// What a Room calls the pods of the gang's scheduler.
std::string holderFor(const Gang& gang, const Scheduler* scheduler, const PlannerConfig& config);

/// Adds the ResourceQuotas of its namespace.
void addQuotas(Candidate& candidate, const Informant& informant);

/// Adds what the plugin says of the queues. `planned` is the gang as that plugin made it.
void addQueues(Candidate& candidate, const Gang& planned, const Scheduler& scheduler,
               const Informant& informant, const std::optional<NodeCapacity>& room);

/// Does `work`. If that finds the cluster not ready for the gang, it returns why.
std::optional<std::string> obstacleIn(const std::function<void()>& work);

}  // namespace gangline
