#pragma once

#include <algorithm>
#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <tuple>

#include "kube/backoff.hpp"

namespace gangline {

/// Of the keys that are due, those with a higher priority go first.
enum class Priority { high, normal, low };

/// The keys that wait to be reconciled. A key is queued once however often it is added, and only one thread
/// has it at a time. It is thread-safe.
///
/// Keys belong to flows, such as namespaces. A flow that has a key under way gives way to those that have
/// none, whatever their priority.
template <typename Key>
class RateLimitingQueue {
 public:
  using FlowOf = std::function<std::string(const Key&)>;

  /// Without `flowOf`, all keys are of one flow.
  explicit RateLimitingQueue(Backoff backoff, FlowOf flowOf = {})
      : backoff_(backoff), flowOf_(std::move(flowOf)) {}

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
      if (auto key = nextDue(wakeAt)) {
        Item& item = items_.at(*key);
        unqueue(*key, item);
        item = {.failures = item.failures, .isTaken = true};
        busyFlows_.insert(flowOf(*key));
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
    busyFlows_.erase(busyFlows_.find(flowOf(key)));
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

  using Entries = std::set<std::pair<Deadline, Key>>;

  /// The items of one priority that no thread has.
  struct Queue {
    std::map<std::string, Entries> byFlow;
    Entries heads;  ///< The first of each flow.
  };

  [[nodiscard]] std::string flowOf(const Key& key) const { return flowOf_ ? flowOf_(key) : ""; }

  /// If no key is due, it moves `wakeAt` to when the first will be.
  std::optional<Key> nextDue(Deadline& wakeAt) const {
    const Deadline now = std::chrono::steady_clock::now();
    std::optional<Key> ofBusyFlow;
    for (const auto& [priority, queue] : queues_) {
      for (const auto& [due, key] : queue.heads) {
        wakeAt = std::min(wakeAt, due);
        if (due > now) break;
        if (!busyFlows_.contains(flowOf(key))) return key;
        if (!ofBusyFlow) ofBusyFlow = key;
      }
    }
    return ofBusyFlow;
  }

  void changeFlow(const Key& key, Priority priority, const std::function<void(Entries&)>& change) {
    Queue& queue = queues_[priority];
    const auto flow = queue.byFlow.try_emplace(flowOf(key)).first;
    Entries& entries = flow->second;
    if (!entries.empty()) queue.heads.erase(*entries.begin());
    change(entries);
    if (entries.empty()) {
      queue.byFlow.erase(flow);
    } else {
      queue.heads.insert(*entries.begin());
    }
  }

  void unqueue(const Key& key, const Item& item) {
    changeFlow(key, item.priority, [&](Entries& entries) { entries.erase({item.due, key}); });
  }

  void schedule(const Key& key, Item& item, Deadline due, Priority priority) {
    unqueue(key, item);
    item.due = std::min(item.due, due);
    item.priority = std::min(item.priority, priority);
    if (item.isTaken) return;
    changeFlow(key, item.priority, [&](Entries& entries) { entries.emplace(item.due, key); });
    if (queues_[item.priority].heads.begin()->first < item.due) return;
    ++changes_;
    changed_.notify_all();
  }

  Backoff backoff_;
  FlowOf flowOf_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  unsigned changes_ = 0;
  std::map<Key, Item> items_;
  std::map<Priority, Queue> queues_;
  std::multiset<std::string> busyFlows_;
};

}  // namespace gangline
