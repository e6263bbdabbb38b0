#pragma once

// The values that a WorkerPool takes and gives.

#include <chrono>
#include <optional>
#include <string>

namespace gangline {

struct Worker {
  enum class State {
    pending,
    running,
    succeeded,  ///< Finished work, which is not done again.
    failed,     ///< It counts against the failure budget.
    lost,       ///< Evicted, preempted or deleted by someone else.
    removed,    ///< By the pool.
  };

  std::string name;  ///< Its pod's, which no other pod of the Application ever has.
  std::string role;
  int index = 0;  ///< Its `GANGLINE_INDEX`.
  State state = State::pending;
  bool isBusy = false;
  std::string node = {};
  std::string address = {};  ///< Its pod's IP.
  std::string reason = {};   ///< Why it ended, where the cluster says.
};

struct RoleStatus {
  std::string role;
  int wanted = 0;
  int pending = 0;
  int running = 0;
  int standby = 0;  ///< How many of the pending and running are more than the parallelism needs.
  int succeeded = 0;
  /// The bounds of `wanted`: the manifest's, and the scheduler's.
  int least = 0;
  int most = 0;

  friend bool operator==(const RoleStatus&, const RoleStatus&) = default;
};

struct PoolOptions {
  /// How many failed pods are replaced. Without it, twice the most pods that were ever wanted, and at
  /// least 6.
  std::optional<int> maxFailures = {};
  /// Failures are forgotten after this long without one. Zero is never.
  std::chrono::milliseconds forgiveAfter = {};
  /// The first pause before an index's pod is replaced once more, or a failed request is repeated.
  std::chrono::milliseconds backoff = std::chrono::seconds(1);
  /// The longest that a change can go unnoticed when the watch misses it.
  std::chrono::milliseconds listEvery = std::chrono::seconds(30);
  /// How long the next process waits after this one has died. A request has two thirds of it.
  std::chrono::milliseconds leaseDuration = std::chrono::seconds(15);

  /// `run` returns once every role's work has succeeded.
  bool endsWithWork = false;
  /// Whatever ends `run` removes everything, as `stop` does.
  bool removeAtEnd = false;

  // As for a submit.
  bool strict = false;
  bool skipChecks = false;
};

}  // namespace gangline
