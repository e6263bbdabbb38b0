#pragma once

// Worker pods on demand, under any gang scheduler. docs/pool.md has the rules.

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "gangline/launcher.hpp"
#include "gangline/resources.hpp"
#include "gangline/workers.hpp"

namespace gangline {

/// Any callback may be empty. Callbacks are called one at a time, and only during `run`: the callbacks in
/// `cluster` from any thread, and the others from the thread that called `run`. They may call the pool, and
/// must neither throw nor take long.
struct PoolListener {
  /// Called when a worker is running. Workers adopted from an earlier process are reported before the pool
  /// removes any worker, and count as idle until you call `markBusy`.
  std::function<void(const Worker&)> onStart = {};
  /// Called when a worker has ended, even if it never started. The worker's `state` says how it ended.
  std::function<void(const Worker&)> onEnd = {};
  /// Called when a count in any role's status has changed.
  std::function<void(const std::vector<RoleStatus>&)> onStatus = {};
  /// Reports the objects that the pool creates and deletes, and errors that the pool is retrying.
  Listener cluster = {};
};

struct PoolResult {
  enum class Outcome {
    succeeded,   ///< Only with `endsWithWork`. The pool's group is deleted.
    failed,      ///< The failure budget is spent. The remaining pods and the group are deleted.
    stopped,     ///< `stop` was called. Nothing is left on the cluster.
    left,        ///< The stop token fired. The pods stay for the next process, unless `removeAtEnd` is set.
    deleted,     ///< Someone deleted the Application.
    superseded,  ///< Another process has taken over the Application.
  };

  Outcome outcome;
  std::string reason;  ///< A sentence, for people.
};

/// Keeps an Application's pods at the wanted counts. Each role is a size of worker.
///
/// One thread calls `run`. The other functions may be called from any thread at any time, even before `run`,
/// and never wait for the cluster. A pool must outlive its `run`.
class WorkerPool {
 public:
  /// The sources hold one Application, and perhaps objects that it needs, such as a ConfigMap. A role's
  /// `replicas` is its initial count, and its `scale` the bounds. The cluster is not contacted yet. Throws
  /// Error.
  WorkerPool(std::vector<Source> sources, const Options& options, PoolOptions pool = {},
             ClusterOptions cluster = {}, PoolListener listener = {});
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;
  ~WorkerPool();

  /// Launches the Application or adopts it, waits until no other process holds its Lease, and manages its
  /// pods until the pool ends. Throws Error if the pool cannot start or cannot clean up. Other errors are
  /// reported as warnings and retried. Call `run` only once.
  PoolResult run(const std::stop_token& stop = {});

  /// Sets the desired number of workers of a role. Workers that have succeeded count until they are released.
  /// Throws Error for a count outside the bounds, and then nothing changes.
  void want(const std::string& role, int count);
  void want(const std::map<std::string, int>& counts);

  /// Adds a size of worker, with a desired count of 0: the pods of `role`, but with `requests` for their
  /// first container. You can then use `name` wherever a role is expected. The name keeps its meaning for as
  /// long as the Application exists. Throws Error.
  void addSize(const std::string& name, const std::string& role, const ResourceList& requests);

  /// Returns false if the worker has ended or is being removed, or if `run` has returned. Do not give the
  /// worker any work in that case.
  [[nodiscard]] bool markBusy(const std::string& worker);
  void markIdle(const std::string& worker);

  /// Deletes the worker, and lowers its role's desired count by 1. If the count may not go lower, or the
  /// scheduler needs this worker, the worker is replaced instead. Returns false if the worker is unknown,
  /// lost, failed or already released.
  bool release(const std::string& worker);

  /// Makes `run` remove all workers, the group and the record, and return. If another process holds the
  /// Application's Lease, `run` instead returns `left` after one lease duration.
  void stop();

  /// Returns the workers that are pending, running or have succeeded.
  [[nodiscard]] std::vector<Worker> workers() const;
  [[nodiscard]] std::vector<RoleStatus> status() const;

  /// The plan for the gang at the manifest's counts, without the pods.
  [[nodiscard]] const Plan& plan() const;
  /// The guarantee for pods that are added after the gang has started.
  [[nodiscard]] const Guarantee& growth() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

struct Scaled {
  struct Count {
    std::string role;
    int before = 0;
    int after = 0;
  };

  std::vector<Count> counts;
  /// False if no process seems to manage the Application now. The counts take effect once a process does.
  bool isKept = true;
  /// The guarantee for added pods. Its reason is empty if no pool has managed the Application yet.
  Guarantee growth = {};
};

/// Changes the counts in an Application's record, from any process. Throws Error, and then changes nothing.
Scaled scaleApplication(const std::string& name, const std::map<std::string, int>& counts,
                        const Options& options, ClusterOptions cluster = {}, Listener listener = {},
                        const std::stop_token& stop = {});

}  // namespace gangline
