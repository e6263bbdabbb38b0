#pragma once

#include "webhook/membership.hpp"

namespace gangline::webhook {

/// Whether the pod's workload has unfinished pods outside the group of this `run`: pods from before it opted
/// in, or pods that its controller has adopted. `served` has the index `servedIndex`, and `unserved` has
/// `unservedIndex`. Those caches may be behind, so `api` has to confirm what they show.
bool hasOutsiders(const Json& pod, const GangMembership& membership, const OwnerChain& owners,
                  const std::string& run, const Reader& api, const Reader& served, const Store& unserved);

}  // namespace gangline::webhook
