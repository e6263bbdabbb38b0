#pragma once

#include <span>

#include "capacity/simulation.hpp"
#include "kube/reader.hpp"

namespace gangline {

/// Gives the nodes the devices that the candidates claim, and the candidates what they take of those. It
/// reads nothing unless one of them may need a device.
void addDevices(std::span<Candidate> candidates, NodeCapacity& capacity, const Reader& reader);

}  // namespace gangline
