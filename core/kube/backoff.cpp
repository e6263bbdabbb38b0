#include "kube/backoff.hpp"

#include <algorithm>

namespace gangline {

Duration Backoff::after(int failures) const {
  constexpr int mostDoublings = 20;  // More could overflow.
  return std::min(first * (1 << std::clamp(failures - 1, 0, mostDoublings)), longest);
}

bool retry(const Backoff& backoff, const std::stop_token& stop, const std::function<bool()>& attempt,
           Deadline deadline) {
  for (int failures = 1; !attempt(); ++failures) {
    if (timeUntil(deadline) == Duration()) return false;
    pause(std::min(backoff.after(failures), timeUntil(deadline)), stop);
  }
  return true;
}

void BackoffTimer::fail(Deadline now, const Backoff& backoff) {
  if (now >= due_) due_ = now + backoff.after(++failures_);
}

void BackoffTimer::succeed(Deadline now) {
  if (now >= due_) failures_ = 0;
}

bool Throttle::allows(const std::string& topic) {
  constexpr std::size_t mostTopics = 5000;
  const std::scoped_lock lock(mutex_);
  if (quietUntil_.size() >= mostTopics) quietUntil_.clear();
  Deadline& quietUntil = quietUntil_[topic];
  if (timeUntil(quietUntil) > Duration()) return false;
  quietUntil = deadlineIn(period_);
  return true;
}

}  // namespace gangline
