#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <stop_token>
#include <string>

#include "system/clock.hpp"

namespace gangline {

/// Pauses that double after each failure in a row.
struct Backoff {
  Duration first;
  Duration longest;

  /// The pause after that many failures in a row, of which there is at least 1.
  [[nodiscard]] Duration after(int failures) const;
};

/// Calls `attempt` until it returns true, and returns false if the deadline comes first. It makes at least
/// one attempt. A stop during a pause throws Error.
bool retry(const Backoff& backoff, const std::stop_token& stop, const std::function<bool()>& attempt,
           Deadline deadline = Deadline::max());

/// Backoff for code that must not sleep: it says when the next attempt is due.
class BackoffTimer {
 public:
  /// Failures during a pause come from requests that were in flight together, and count as one.
  void fail(Deadline now, const Backoff& backoff);
  void succeed(Deadline now);
  [[nodiscard]] Deadline due() const { return due_; }

 private:
  int failures_ = 0;
  Deadline due_;
};

/// Keeps a lasting failure from being reported at every retry. It is thread-safe.
class Throttle {
 public:
  explicit Throttle(Duration period = std::chrono::minutes(1)) : period_(period) {}

  /// True once in each period for each topic.
  bool allows(const std::string& topic);

 private:
  Duration period_;
  std::mutex mutex_;
  std::map<std::string, Deadline> quietUntil_;
};

}  // namespace gangline
