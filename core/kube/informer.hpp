#pragma once

#include <atomic>
#include <optional>
#include <thread>

#include "kube/client.hpp"
#include "kube/store.hpp"

namespace gangline {

/// Keeps a Store up to date with the cluster, by one list and then watches.
///
/// Each watch resumes where the last one ended. The informer lists again only when that place has expired, or
/// when a watch fails, hangs or is forbidden.
class Informer {
 public:
  /// A change to the store. `before` is null for a new object, and `after` for one that is gone. An object
  /// that has taken another's name gives two events, one for each uid.
  struct Event {
    const Json& before;
    const Json& after;
    bool isInitial;  ///< It is from the first list.
  };

  /// The callbacks run one at a time, on the informer's thread.
  struct Options {
    ListOptions list;
    Transform transform = {};
    std::function<void(const Event&)> onEvent = {};
    /// Called after each list, and after each watch that ended normally.
    std::function<void()> onSync = {};
    /// A watch that hangs looks like one with no news, so no watch lasts longer.
    Duration watchTimeout = std::chrono::seconds(30);
    /// While watches fail or are forbidden, lists are at most this far apart.
    Duration longestPause = std::chrono::seconds(30);
  };

  /// The store must outlive the informer.
  Informer(Client client, Store& store, Options options)
      : client_(std::move(client)), store_(store), options_(std::move(options)) {
    options_.list.prefetches = false;  // A process that runs for long is sized by its peak.
  }

  /// Runs on the calling thread until `isDone` holds for a complete store, and returns false if the deadline
  /// comes first. Throws what a list throws.
  bool runUntil(Deadline deadline, const std::function<bool()>& isDone);

  /// Brings the store up to date by one list, on the calling thread.
  void list();

  /// Runs on a thread of its own until it is destroyed, and retries after each error.
  void start(std::function<void(const std::exception&)> onError);
  /// The thread takes up to a second to end, so stop all informers before destroying the first.
  void stop() {
    if (thread_) thread_->request_stop();
  }

  /// The first list is complete.
  [[nodiscard]] bool hasSynced() const { return hasSynced_; }
  /// The informer's thread has met an error at some time.
  [[nodiscard]] bool hasFailed() const { return hasFailed_; }

 private:
  bool watch(Deadline deadline, const std::function<bool()>& isDone);
  void update(const Store::Name& name, Json object);

  Client client_;
  Store& store_;
  Options options_;
  std::string resourceVersion_;  ///< Where the next watch starts. Empty if a list must come first.
  Deadline nextList_;
  int listsInARow_ = 0;
  std::atomic<bool> hasSynced_ = false;
  std::atomic<bool> hasFailed_ = false;
  std::optional<std::jthread> thread_;
};

}  // namespace gangline
