#pragma once

#include <algorithm>
#include <condition_variable>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <tuple>

#include "kube/backoff.hpp"

namespace gangline {

/// Of the keys that are due, those with a higher priority go first.
enum class Priority { high, normal, low };

/// The keys that wait to be reconciled. A key is queued once however often it is added, and only one thread
/// has it at a time. It is thread-safe.
template <typename Key>
class RateLimitingQueue {
 public:
  explicit RateLimitingQueue(Backoff backoff) : backoff_(backoff) {}

  /// Makes the key due after `delay` at the latest. A key that a thread has now is handed out once more.
  void add(const Key& key, Duration delay = {}, Priority priority = Priority::normal) {
    const std::scoped_lock lock(mutex_);
    schedule(key, items_[key], deadlineIn(delay), priority);
  }

  /// Adds the key after a pause that grows with each call, until `forget`.
  void addRateLimited(const Key& key) {
    const std::scoped_lock lock(mutex_);
    Item& item = items_[key];
    schedule(key, item, deadlineIn(backoff_.after(++item.failures)), Priority::normal);
  }

  void forget(const Key& key) {
    const std::scoped_lock lock(mutex_);
    items_.at(key).failures = 0;
  }

  /// Waits for a key that is due, which the caller must hand to `done`. Empty once a stop is requested.
  std::optional<Key> get(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (!stop.stop_requested()) {
      Deadline wakeAt = deadlineIn(std::chrono::hours(1));
      for (const Priority priority : {Priority::high, Priority::normal, Priority::low}) {
        auto& queue = queues_[priority];
        if (queue.empty()) continue;
        wakeAt = std::min(wakeAt, queue.begin()->first);
        if (queue.begin()->first > std::chrono::steady_clock::now()) continue;
        Key key = std::move(queue.extract(queue.begin()).value().second);
        Item& item = items_.at(key);
        item = {.failures = item.failures, .isTaken = true};
        return key;
      }
      changed_.wait_until(lock, stop, wakeAt, [this, seen = changes_] { return changes_ != seen; });
    }
    return std::nullopt;
  }

  void done(const Key& key) {
    const std::scoped_lock lock(mutex_);
    Item& item = items_.at(key);
    item.isTaken = false;
    if (item.due == Deadline::max()) {
      items_.erase(key);
    } else {
      schedule(key, item, item.due, item.priority);
    }
  }

 private:
  struct Item {
    Deadline due = Deadline::max();
    Priority priority = Priority::low;
    int failures = 0;
    bool isTaken = false;
  };

  void schedule(const Key& key, Item& item, Deadline due, Priority priority) {
    queues_[item.priority].erase({item.due, key});
    item.due = std::min(item.due, due);
    item.priority = std::min(item.priority, priority);
    if (item.isTaken) return;
    auto& queue = queues_[item.priority];
    if (const auto added = queue.emplace(item.due, key).first; added != queue.begin()) return;
    ++changes_;
    changed_.notify_all();
  }

  Backoff backoff_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  unsigned changes_ = 0;
  std::map<Key, Item> items_;
  std::map<Priority, std::set<std::pair<Deadline, Key>>> queues_;  ///< The items that no thread has.
};

}  // namespace gangline
