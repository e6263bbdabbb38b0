#pragma once

// Writes the messages that say why pods do not fit.

#include "capacity/placement.hpp"

namespace gangline {

/// `worker: room for 2 of 4; 3 CPU are free, but at most 1 on any node; default-scheduler pods hold 3 CPU`
std::string shortageOf(const Demand& demand, std::int64_t fitting, const NodeCapacity& capacity);

/// The message for roles that fit one at a time, but not together.
std::string jointShortageOf(const std::vector<Demand>& demands, const NodeCapacity& capacity, bool isProven);

}  // namespace gangline
