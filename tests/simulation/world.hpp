#pragma once

// A cluster as it really is, with a scheduler that is as unforgiving as the real ones.

#include <map>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include "pool/action.hpp"

namespace gangline::test {

/// The pool has broken one of its promises.
struct Breach : std::logic_error {
  using logic_error::logic_error;
};

void require(bool holds, const char* promise);

struct PodEvent {
  PodState pod;
  bool isGone;
};

class World {
 public:
  explicit World(Resizing::Growth growth) : growth_(growth) {}

  static bool isAlive(const PodState& pod) { return !pod.isDeleted && pod.phase <= PodState::Phase::running; }

  [[nodiscard]] const std::map<std::string, PodState>& pods() const { return pods_; }
  [[nodiscard]] std::vector<PodState> list() const;
  [[nodiscard]] std::optional<PodState> get(const std::string& name) const;
  [[nodiscard]] int alive(const std::string& role) const;
  [[nodiscard]] bool hasSucceeded(const std::string& role, int index) const;
  [[nodiscard]] const GroupShape& group() const { return group_; }
  [[nodiscard]] bool isFixedMember(const PodState& pod) const;

  /// Carries out the action, whether or not the pool gets the result.
  ActionResult carryOut(const PoolAction& action);

  /// Moves a healthy pod to its next phase. Returns false if there is none, or the scheduler holds the pod.
  bool advance(const std::string& name);
  void end(const std::string& name, PodState::Phase phase, bool isDisrupted = false);
  void remove(const std::string& name);
  void vanish(const std::string& name);

  PoolRecord record;
  std::vector<PodEvent> events;

 private:
  void create(PodState pod);
  void shape(const GroupShape& group);
  [[nodiscard]] bool mayBind(const PodState& pod) const;
  [[nodiscard]] int aliveIn(int generation) const;
  [[nodiscard]] int minimum() const;
  void changed(const PodState& pod, bool isGone = false);

  Resizing::Growth growth_;
  std::map<std::string, PodState> pods_;
  std::set<std::string> usedNames_;
  GroupShape group_;
  std::set<int> formedGroups_;
  std::set<int> startedGroups_;
  std::set<int> endedGroups_;
  Indices succeeded_;
  /// The indices that have been given a pod which the pool has not taken away.
  Indices filled_;
};

}  // namespace gangline::test
