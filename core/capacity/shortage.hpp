#pragma once

// Writes the messages that say why pods do not fit.

#include "capacity/placement.hpp"
#include "capacity/pod_filters.hpp"

namespace gangline {

/// `worker: room for 2 of 4; 3 CPU are free, but at most 1 on any node; default-scheduler pods hold 3 CPU`
std::string shortageOf(const Demand& demand, std::int64_t fitting, const NodeCapacity& capacity);

/// The message for roles that fit one at a time, but not together.
std::string jointShortageOf(const std::vector<Demand>& demands, const NodeCapacity& capacity, bool isProven);

// The same two, where the nodes have room for more pods than the filters allow. `role` is the demand's index.
std::string shortageByRulesOf(const Demand& demand, std::int64_t fitting, std::int64_t withoutRules,
                              const PodFilters& filters, std::size_t role);
std::string jointShortageByRulesOf(const std::vector<Demand>& demands, const PodFilters& filters,
                                   bool isProven);

/// A workload that holds what a gang waits for.
struct Blocker {
  std::string name;    ///< `NAMESPACE/NAME`
  std::string amount;  ///< In words. Empty if it is not known.
};

/// The few workloads that hold most of the scarcest resource, on the nodes that the pods may use. `except` is
/// the gang's own name.
std::vector<Blocker> largestUsersOf(const std::vector<Demand>& demands, const NodeCapacity& capacity,
                                    const std::string& except);

}  // namespace gangline
