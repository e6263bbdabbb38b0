#pragma once

#include <condition_variable>
#include <mutex>
#include <stop_token>

#include "pool/pool_reconciler.hpp"

namespace gangline {

/// A PoolReconciler for several threads, one of which waits for the others to have news for it.
class Desk {
 public:
  explicit Desk(PoolReconciler reconciler) : reconciler_(std::move(reconciler)) {}

  template <typename Work>
  auto tell(Work work) {
    const std::scoped_lock lock(mutex_);
    hasNews_ = true;
    changed_.notify_one();
    return work(reconciler_);
  }

  /// For the thread that waits, and for questions.
  template <typename Work>
  auto use(Work work) {
    const std::scoped_lock lock(mutex_);
    return work(reconciler_);
  }

  /// Returns at once if there has been news since it last did.
  void awaitNews(Deadline deadline, const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    changed_.wait_until(lock, stop, std::min(deadline, deadlineIn(std::chrono::hours(1))),
                        [&] { return hasNews_; });
    hasNews_ = false;
  }

 private:
  std::mutex mutex_;
  std::condition_variable_any changed_;
  bool hasNews_ = false;
  PoolReconciler reconciler_;
};

}  // namespace gangline
