#pragma once

#include <exception>

#include "kube/rate_limiting_queue.hpp"
#include "kube/result.hpp"
#include "system/parallel.hpp"

namespace gangline {

/// Calls a reconciler for each key that is enqueued, and again after a failure or when its Result asks.
template <typename Key>
class Controller {
 public:
  using Reconciler = std::function<Result(const Key&)>;
  using OnError = std::function<void(const Key&, const std::exception&)>;

  explicit Controller(RateLimitingQueue<Key>::FlowOf flowOf = {})
      : queue_({std::chrono::milliseconds(100), std::chrono::seconds(30)}, std::move(flowOf)) {}

  /// For any thread, also before `run`.
  void enqueue(const Key& key, Duration delay = {}, Priority priority = Priority::normal) {
    queue_.add(key, delay, priority);
  }

  /// Works until a stop is requested, on the calling thread and `workers` - 1 others. With no `onError`,
  /// there must be one worker, and a failure is thrown.
  void run(std::size_t workers, const std::stop_token& stop, const Reconciler& reconcile,
           const OnError& onError = {}) {
    forEachOnThreads(workers, workers, [&](std::size_t /*worker*/) {
      while (const auto key = queue_.get(stop)) {
        Result result;
        try {
          result = reconcile(*key);
        } catch (const std::exception& error) {
          if (!onError) throw;
          if (!stop.stop_requested()) onError(*key, error);
          result.requeue = true;
        }
        if (result.requeue) {
          queue_.addRateLimited(*key);
        } else {
          queue_.forget(*key);
          const Priority priority = result.isUrgent ? Priority::high : Priority::low;
          if (result.requeueAfter) queue_.add(*key, *result.requeueAfter, priority);
        }
        queue_.done(*key);
      }
    });
  }

 private:
  RateLimitingQueue<Key> queue_;
};

}  // namespace gangline
