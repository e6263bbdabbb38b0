#pragma once

// A gang's topology as plugins are given it, and as its record keeps it.

#include "gangline/gang.hpp"
#include "manifest/field.hpp"

namespace gangline {

Json toJson(const Topology& topology);
Topology readTopology(const Field& field);

/// The required or the preferred constraints, as an annotation has them.
std::string toString(const std::vector<TopologyConstraint>& constraints, bool areRequired);

}  // namespace gangline
