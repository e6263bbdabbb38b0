#pragma once

// Saying why pods do not fit.

#include "capacity/placement.hpp"

namespace gangline {

/// `worker: room for 2 of 4; 3 CPU are free, but at most 1 on any node; default-scheduler pods hold 3 CPU`
std::string shortageOf(const Demand& demand, std::int64_t fitting, const NodeCapacity& room);

/// For roles of which each fits alone.
std::string jointShortageOf(const std::vector<Demand>& demands, const NodeCapacity& room, bool isProven);

}  // namespace gangline
