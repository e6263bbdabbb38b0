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

/// Any of these may be empty. They are called one at a time, and only during `run`: those of `cluster` from
/// any thread, and the others from that one. They may use the pool, and must neither throw nor take long.
struct PoolListener {
  /// A worker runs. Those that an earlier process left are told of before any is removed, and are idle
  /// until they are marked.
  std::function<void(const Worker&)> onStart = {};
  /// Its `state` says how. It may never have started.
  std::function<void(const Worker&)> onEnd = {};
  /// A count has changed.
  std::function<void(const std::vector<RoleStatus>&)> onStatus = {};
  /// The objects that are created and deleted, and trouble that the pool is riding out.
  Listener cluster = {};
};

struct PoolResult {
  enum class Outcome {
    succeeded,   ///< With `endsWithWork`. Its group is released.
    failed,      ///< The failure budget is spent. Its other pods are deleted, and its group is released.
    stopped,     ///< By `stop`. Nothing is left.
    left,        ///< By the stop token. The pods stay for the next process, unless `removeAtEnd`.
    deleted,     ///< Someone deleted the Application.
    superseded,  ///< Another process has taken it over.
  };

  Outcome outcome;
  std::string reason;  ///< A sentence, for people.
};

/// Keeps an Application's pods at the wanted counts. Each role is a size of worker.
///
/// One thread calls `run`. The other functions are for any thread at any time, also before that, and never
/// wait for the cluster. A pool must outlive its `run`.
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

  /// Launches the Application or adopts it, waits until no other process keeps it, and keeps it. Throws Error
  /// if it cannot begin, or cannot clean up; other trouble is a warning, and is tried again. Call it once.
  PoolResult run(const std::stop_token& stop = {});

  /// How many workers of a size there are to be. Those that have succeeded count until they are released.
  /// Throws Error for a count outside the bounds, and then nothing changes.
  void want(const std::string& role, int count);
  void want(const std::map<std::string, int>& counts);

  /// A further size, wanted 0 times: the pods of `role` with other requests for their first container. Its
  /// name then works as a role's, and keeps its meaning for as long as the Application exists. Throws Error.
  void addSize(const std::string& name, const std::string& role, const ResourceList& requests);

  /// False if the worker has ended or is being removed, or `run` is over, so it must not be given work.
  [[nodiscard]] bool markBusy(const std::string& worker);
  void markIdle(const std::string& worker);

  /// Deletes that worker, and wants one fewer. It is replaced instead where the count may not be lower, or
  /// the scheduler cannot do without it. False if it is unknown, lost, or has failed or been released.
  bool release(const std::string& worker);

  /// Has `run` remove all workers, the group and the record, and return. If another process keeps the
  /// Application, the outcome is `left` instead, after one lease duration.
  void stop();

  /// Those that are pending, running or have succeeded.
  [[nodiscard]] std::vector<Worker> workers() const;
  [[nodiscard]] std::vector<RoleStatus> status() const;

  /// The gang as its manifest has it, without its pods.
  [[nodiscard]] const Plan& plan() const;
  /// What the pods get that come after the gang has started.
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
  /// False if no process seems to keep it now. The counts then wait for one.
  bool isKept = true;
  /// What further pods get; without a reason if no pool has kept it yet.
  Guarantee growth = {};
};

/// Changes the counts in an Application's record, from any process. Throws Error, and then changes nothing.
Scaled scaleApplication(const std::string& name, const std::map<std::string, int>& counts,
                        const Options& options, ClusterOptions cluster = {}, Listener listener = {},
                        const std::stop_token& stop = {});

}  // namespace gangline
