#pragma once

#include <map>
#include <optional>
#include <ranges>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "gangline/workers.hpp"
#include "pool/pod_state.hpp"

namespace gangline {

/// A pod, with what only this process knows about it.
struct TrackedPod : PodState {
  Worker::State state = Worker::State::pending;  ///< The state never changes once the pod has ended.
  Deadline knownSince = {};
  Deadline endedAt = {};
  std::optional<Deadline> getAt = {};  ///< When to get this pod from the API server.
  bool isBusy = false;
  bool isReleased = false;
  bool isBeingRemoved = false;

  /// The pool has asked for the pod, and does not know yet whether it exists.
  [[nodiscard]] bool isRequested() const { return phase == Phase::requested; }
  [[nodiscard]] bool isAlive() const { return state <= Worker::State::running; }
  [[nodiscard]] bool isLeaving() const { return isReleased || isBeingRemoved; }
  [[nodiscard]] bool hasStarted() const { return phase >= Phase::bound || isBusy; }
  [[nodiscard]] Worker asWorker() const { return {name, role, index, state, isBusy, node, address, reason}; }
};

/// Tracks a pool's pods through events that may be lost, repeated, late or out of order.
///
/// An event only moves a known pod forward, and pod names are never reused, so a stale event does no harm.
/// An event does not add a pod, and a list that lacks a pod does not remove it. Both only ask for a get.
class Expectations {
 public:
  void onEvent(const PodState& seen, bool isGone, Deadline now);
  /// The first list is trusted, so it must have been made after this process took the Lease.
  void onList(const std::vector<PodState>& list, Deadline now);
  /// Takes the API server's response to a request for this one pod. `seen` is empty if the pod is gone.
  void onResponse(const std::string& name, const std::optional<PodState>& seen, Deadline now);

  /// Counts the pod from now on. Call it before the create is sent.
  TrackedPod& expect(const PodState& pod, Deadline now);
  /// `inDoubtUntil` is set if the create may still take effect.
  void onCreateFailed(const std::string& name, std::optional<Deadline> inDoubtUntil);
  /// The pool has deleted every pod that had not ended.
  void onAllDeleted(Deadline now);
  /// Call this only while no request is in flight.
  void forgetGone() { justGone_.clear(); }

  [[nodiscard]] bool hasSynced() const { return hasSynced_; }
  [[nodiscard]] auto pods() const { return std::views::values(pods_); }
  /// Returns nullptr if the pod is unknown.
  TrackedPod* find(const std::string& name);
  /// Returns the names of the pods to get from the API server, each with the earliest time to do so.
  [[nodiscard]] std::vector<std::pair<std::string, Deadline>> podsToGet() const;
  /// Returns the pods that have started or ended since the last call, each as it was at that moment.
  std::vector<TrackedPod> takeTransitions() { return std::exchange(transitions_, {}); }

 private:
  void add(const PodState& seen, Deadline now);
  void update(TrackedPod& pod, const PodState& seen, Deadline now);
  void remove(const std::string& name, Deadline now);
  void updateState(TrackedPod& pod, Deadline now);

  std::map<std::string, TrackedPod> pods_;
  std::set<std::string> unconfirmed_;  ///< Unknown pods that an event or a list has named.
  std::set<std::string> justGone_;     ///< A response that is in flight may still show these pods.
  std::vector<TrackedPod> transitions_;
  bool hasSynced_ = false;
};

}  // namespace gangline
