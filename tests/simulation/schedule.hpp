#pragma once

#include <map>
#include <string>

namespace gangline::test {

/// How often each thing happened, so that a test can show that it did.
using Tally = std::map<std::string, long>;

/// Puts a PoolReconciler through one seeded run of mishaps, and then leaves it in peace. Returns the promise
/// that it broke, or nothing.
std::string runSchedule(unsigned seed, bool listsPeriodically, Tally& tally);

}  // namespace gangline::test
