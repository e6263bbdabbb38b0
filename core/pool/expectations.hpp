#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "gangline/workers.hpp"
#include "pool/pod_state.hpp"

namespace gangline {

struct Member : PodState {
  Worker::State state = Worker::State::pending;  ///< Once it has ended, this never changes.
  Deadline knownSince = {};
  Deadline endedAt = {};
  /// When to ask the cluster about this very pod.
  std::optional<Deadline> lookUpAt = {};
  bool isBusy = false;
  bool isReleased = false;
  bool isBeingRemoved = false;

  [[nodiscard]] bool isAlive() const { return state <= Worker::State::running; }
  [[nodiscard]] bool isDoomed() const { return isReleased || isBeingRemoved; }
  [[nodiscard]] bool hasStarted() const { return phase >= Phase::bound || isBusy; }
  [[nodiscard]] Worker asWorker() const { return {name, role, index, state, isBusy, node, address, reason}; }
};

/// A member has started or ended, as its state says.
struct WorkerEvent {
  Member member;
  bool isOld = false;  ///< It had before this process looked.
};

/// A pool's pods, put together from reports that may be lost, repeated, late or out of order.
///
/// A report only ever moves a known pod forward, and no name is used twice, so an old one does no harm. It
/// does not add a pod, and a list that lacks one does not take it away: either is a reason to look that pod
/// up.
class Expectations {
 public:
  /// An event.
  void see(const PodState& report, bool isGone, Deadline now);
  /// The first must be no older than this process's Lease, and is believed.
  void seeList(const std::vector<PodState>& reports, Deadline now);
  /// What the cluster has just said of that pod alone; empty if it is not there.
  void confirm(const std::string& name, const std::optional<PodState>& answer, Deadline now);

  /// It is about to be created, and counts from now on.
  void expect(const PodState& pod, Deadline now);
  /// Its create has failed. Without `mayLandUntil`, for certain.
  void doubt(const std::string& name, std::optional<Deadline> mayLandUntil);

  /// The pool has deleted all that had not ended.
  void dropLiving(Deadline now);

  [[nodiscard]] bool isListed() const { return isListed_; }
  [[nodiscard]] const std::map<std::string, Member>& members() const { return members_; }
  /// nullptr if it is unknown.
  Member* find(const std::string& name);
  /// The names to look up, each with its time.
  [[nodiscard]] std::vector<std::pair<std::string, Deadline>> questions() const;
  /// No answer is on its way.
  void forgetGone() { justGone_.clear(); }
  std::vector<WorkerEvent> takeEvents() { return std::exchange(events_, {}); }

 private:
  void admit(const PodState& report, Deadline now);
  void advance(Member& member, const PodState& report, Deadline now);
  void drop(const std::string& name, Deadline now);
  void become(Member& member, Worker::State state, Deadline now);

  std::map<std::string, Member> members_;
  std::map<std::string, Deadline> strangers_;
  std::set<std::string> justGone_;  ///< An answer that is on its way may still have them.
  std::vector<WorkerEvent> events_;
  bool isListed_ = false;
};

}  // namespace gangline
