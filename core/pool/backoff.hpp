#pragma once

#include <algorithm>

#include "system/clock.hpp"

namespace gangline {

/// Pauses that double with each setback in a row.
class Backoff {
 public:
  /// Setbacks during a pause are of requests that were under way together, and count as one.
  void setBack(Deadline now, Duration first, int mostDoublings) {
    if (now < until_) return;
    until_ = now + first * (1 << std::min(setbacks_, mostDoublings));
    ++setbacks_;
  }

  void recover(Deadline now) {
    if (now >= until_) setbacks_ = 0;
  }

  [[nodiscard]] Deadline until() const { return until_; }

 private:
  int setbacks_ = 0;
  Deadline until_;
};

}  // namespace gangline
