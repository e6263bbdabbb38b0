#pragma once

#include <deque>

#include "kube/informer.hpp"
#include "reconcile/observe.hpp"

namespace gangline::webhook {

/// What only a sequence of events tells about a served gang. A restart forgets it.
struct GangHistory {
  struct RolePods {
    int now = 0;
    int most = 0;  ///< At any one time since the gang last had no pods.
  };

  std::map<std::string, RolePods> roles;  ///< Pods that have ended or are being deleted do not count.
  int pods = 0;
  int gatedPods = 0;
  int objects = 0;
  Deadline changedAt;  ///< When a pod or an object last came or went.

  /// `step` is 1 for a member that comes, and -1 for one that goes.
  void count(const Json& member, int step);
  /// When to read the workload again. If the gang is short of pods, the workload may be scaled down to those
  /// that it has, or its status may lag behind them. No pod changes then.
  [[nodiscard]] Duration nextLook(const Gang& gang, Duration usual) const;
};

/// A gang's pod, cut down to what `observe` and the PodPlanner read. Its size does not depend on the pod's.
Json trimmedPod(const Json& pod);

/// The same, or null for a pod that the cache does not keep: one that `submit` or `run` created, and a Job's
/// that has ended, since the Job's status counts those.
Json trimmedServedPod(const Json& pod);

/// What a pod asks for, whether it is whole or trimmed. It is empty if that is not known.
ResourceList requestsOf(const Json& pod);

/// The key under which a member's gang is reconciled. The pods of a rendered template do not tell their
/// workload's kind, so the key of a StoredGang has none.
GangKey controllerKeyOf(const Json& member);
inline bool isStoredKey(const GangKey& key) { return key.workload.kind.empty(); }

/// Indexes members by their gang, and served pods by their run too.
std::vector<std::string> servedIndex(const Json& object);

/// The informers of `serve`, and what they know. It is thread-safe.
class GangCache {
 public:
  struct Change {
    GangKey key;
    bool isLoss;  ///< A pod or an object has gone or ended.
    bool isGated;
    bool isInitial;
  };
  struct Options {
    std::set<ObjectId> addedKinds;
    Duration watchTimeout;
    std::function<void(const Change&)> onChange;
  };

  /// It covers the gangs' pods and objects in all namespaces, once its informers have been started.
  GangCache(const Client& client, Options options);
  GangCache(const GangCache&) = delete;
  GangCache& operator=(const GangCache&) = delete;
  ~GangCache();

  std::deque<Informer>& informers() { return served_; }
  /// The pods have been listed, and each other kind has been listed or has failed to be.
  [[nodiscard]] bool hasSynced() const;
  [[nodiscard]] const Reader& reader() const { return reader_; }
  [[nodiscard]] const std::set<ObjectId>& addedKinds() const { return options_.addedKinds; }

  [[nodiscard]] GangHistory historyOf(const GangKey& key) const;
  /// Does nothing while the gang has a pod or an object.
  void forget(const GangKey& key);
  /// How many served gangs have pods or objects, and how many pods are gated.
  [[nodiscard]] std::pair<std::size_t, std::size_t> totals() const;

 private:
  void see(const Informer::Event& event);

  Options options_;
  CachingReader reader_{servedIndex};
  mutable std::mutex mutex_;
  std::map<GangKey, GangHistory> histories_;
  std::deque<Informer> served_;  ///< The first is for pods.
};

}  // namespace gangline::webhook
