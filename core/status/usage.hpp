// Adds to a gang's status how full the nodes and quotas are, and who fills them. All of this is pure.
#pragma once

#include "status/gang_status.hpp"
#include "status/limits.hpp"

namespace gangline {

/// The part of the gang that still lacks nodes. Each role has the size and the constraints of its current
/// pods.
Gang remainderOf(const LiveGang& live, const GangStatus& status, const Diagnosis& diagnosis);

/// Names the users of each queue that is too full for the gang, and the gangs that wait ahead of it.
void addQueueBlockers(GangStatus& status, const Candidate& candidate, const ResourceList& charges);

void addNodeUsage(GangStatus& status, const Candidate& lacking, const NodeCapacity& capacity);

void addQuotaUsage(GangStatus& status, const std::vector<Quota>& quotas, const ResourceList& charges);

/// A scheduler may blame the nodes when it is its queue that takes no more pods.
void addFullQueues(GangStatus& status, const std::vector<Quota>& queues, const ResourceList& lacking);

}  // namespace gangline
