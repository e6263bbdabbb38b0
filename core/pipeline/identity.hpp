#pragma once

#include <string>

#include "gang/step.hpp"
#include "kinds/workload.hpp"
#include "manifest/object_id.hpp"

namespace gangline {

/// The id of the gang's workload. Loose pods count as one Pod of their gang's name.
ObjectId workloadOf(const Gang& gang);

/// The `gangline delete` command that removes the gang, for use in messages.
std::string deleteCommandFor(const Gang& gang);

/// A DNS label that differs between kinds, namespaces, names and runs. `ordinal` tells apart workloads
/// of one input that have the same `generateName`.
std::string groupNameFor(const Workload& workload, std::string_view runId, int ordinal);

/// Labels each pod with its gang, group and role.
Step identityStep();

/// For a gang whose pods join their group only after they are stored. A served gang's pods wait for that. All
/// others get `surplusLabels`, since nobody would let them join.
Step membershipStep(const std::map<std::string, std::string>& surplusLabels);

/// Gives an object that a step made the gang's labels, where it has none of its own.
void labelAsMember(Json& object, const Gang& gang);

}  // namespace gangline
