#pragma once

#include "webhook/serve_context.hpp"

namespace gangline::webhook {

/// Reconciles one served gang, and tells its tenants in Events what went wrong. Throws Error.
///
/// No workload is watched, since a workload that scales, is suspended or ends shows that through its pods.
/// Every replica of `serve` does this for every gang, since all of it is safe to do twice.
Result reconcileServedGang(const GangKey& key, ServeContext& context, const std::stop_token& stop);

}  // namespace gangline::webhook
