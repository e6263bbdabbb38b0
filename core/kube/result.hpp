#pragma once

#include <optional>

#include "system/clock.hpp"

namespace gangline {

/// What a reconciler asks of its Controller.
struct Result {
  std::optional<Duration> requeueAfter = {};
  bool isUrgent = false;  ///< A user is waiting, so the requeued key goes ahead of the others.
  bool requeue = false;   ///< Retry with backoff, as after an exception, whatever `requeueAfter` says.

  /// Keeps the shorter of the two delays.
  void requeueWithin(Duration delay) { requeueAfter = std::min(requeueAfter.value_or(delay), delay); }
};

}  // namespace gangline
