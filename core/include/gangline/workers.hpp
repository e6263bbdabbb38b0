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
    removed,    ///< Deleted by the pool.
  };

  std::string name;  ///< The pod's name, which the Application never reuses.
  std::string role;
  int index = 0;  ///< Its `GANGLINE_INDEX`.
  State state = State::pending;
  bool isBusy = false;
  std::string node = {};
  std::string address = {};  ///< Its pod's IP.
  std::string reason = {};   ///< Why the worker ended, if the cluster gives a reason.
};

struct RoleStatus {
  std::string role;
  int wanted = 0;
  int pending = 0;
  int running = 0;
  int standby = 0;  ///< How many pending and running workers exceed what the parallelism needs.
  int succeeded = 0;
  /// The bounds of `wanted`: the manifest's, and the scheduler's.
  int least = 0;
  int most = 0;

  friend bool operator==(const RoleStatus&, const RoleStatus&) = default;
};

struct PoolOptions {
  /// How many failed pods are replaced. The default is twice the highest pod count ever wanted, and at least
  /// 6.
  std::optional<int> maxFailures = {};
  /// Failures are forgotten after this long without one. Zero is never.
  std::chrono::milliseconds forgiveAfter = {};
  /// The first pause before an index's pod is replaced once more, or a failed request is repeated.
  std::chrono::milliseconds backoff = std::chrono::seconds(1);
  /// The longest that a change can go unnoticed when a watch hangs.
  std::chrono::milliseconds listEvery = std::chrono::seconds(30);
  /// How long the next process waits after this one has died. Each request times out after two thirds of this
  /// duration.
  std::chrono::milliseconds leaseDuration = std::chrono::seconds(15);

  /// `run` returns once every role's work has succeeded.
  bool endsWithWork = false;
  /// `run` removes everything before it returns, as it does after `stop`.
  bool removeAtEnd = false;

  // These two mean the same as in SubmitOptions.
  bool strict = false;
  bool skipChecks = false;
};

}  // namespace gangline
