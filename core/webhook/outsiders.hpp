#pragma once

#include "webhook/membership.hpp"

namespace gangline::webhook {

/// Whether the pod's workload has unfinished pods outside the group of this `run`: pods from before it opted
/// in, or pods that its controller has adopted. It takes one list by label, since a cache of the pods that
/// the webhook has not served would grow with the whole cluster.
bool hasOutsiders(const Json& pod, const GangMembership& membership, const OwnerChain& owners,
                  const std::string& run, const Reader& api);

}  // namespace gangline::webhook
