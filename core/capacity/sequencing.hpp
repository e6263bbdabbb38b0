#pragma once

// Places pods one after another, as a scheduler does. A gang needs that if its pods' rules refer to each
// other.

#include <optional>

#include "capacity/packing.hpp"
#include "capacity/pod_filters.hpp"

namespace gangline {

/// Lets `pack` see the rules that allow one pod on a node, as resources of which each node has one.
void addExclusiveResources(Packing& packing, const PodFilters& filters);

/// Looks for an order in which each pod passes the filters, first on the nodes of `hint` if that has counts.
/// Returns the most pods that it could place, by pod set and then by node. Its time is limited.
Arrangement placeInSequence(const Packing& packing, const PodFilters& filters, const Arrangement& hint = {});

/// The most pods of one set that any order places, whatever the other sets do. Empty if that is not known.
std::optional<int> mostInSequence(const Packing& packing, const PodFilters& filters, std::size_t podSet);

}  // namespace gangline
