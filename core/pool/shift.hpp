#pragma once

#include "gangline/worker_pool.hpp"
#include "launch/site.hpp"
#include "pool/blueprint.hpp"
#include "pool/desk.hpp"

namespace gangline {

/// What one process needs to keep an Application that has been launched.
struct Shift {
  Site site;
  Desk& desk;
  Blueprint& blueprint;
  const PoolOptions& options;
  const PoolListener& listener;
  /// Asked at the end: whether everything is to go.
  std::function<bool()> removesAll;
};

/// Waits for the Lease, and runs the Keeper's errands until the pool ends or the site's client is stopped.
/// `isLaunch` says that this process has just created `record`.
PoolResult workShift(const Shift& shift, const Json& record, bool isLaunch);

}  // namespace gangline
