#pragma once

// From a gang's pods, its events and its plugin's word to its state. All of this is pure, and knows no
// scheduler.

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "capacity/placement.hpp"
#include "status/diagnosis.hpp"

namespace gangline {

/// A sign that a gang is not treated as one.
struct Condition {
  enum class Sort { boundInPart, unqueued, otherScheduler, largerThanReserved, notHeld };

  Sort sort;
  std::string message;
};

struct RoleTally {
  std::string name;
  int wanted = 0;
  int needed = 0;
  // Each includes the ones after it.
  int created = 0;
  int bound = 0;
  int running = 0;

  int succeeded = 0;
  int failed = 0;
  ResourceList size = {};  ///< Of its largest pod, or else of its template.

  /// The same counts without pods that are in a group of their own.
  struct Members {
    int created = 0;
    int bound = 0;
    int running = 0;
  } members = {};
};

struct GangStatus {
  enum class State {
    waiting,
    partial,
    starting,
    running,
    suspended,
    idle,
    terminating,
    ended,
    unknown,
    gone
  };

  ObjectId id;
  std::string scheduler = {};
  std::string queue = {};
  std::string group = {};
  std::optional<Timestamp> created = {};

  State state = State::unknown;
  int bound = 0;  ///< Of those that it needs.
  int needed = 0;
  std::vector<RoleTally> roles = {};
  std::optional<Wait> wait = {};
  std::vector<Condition> conditions = {};
  std::set<std::string> unseen = {};  ///< The kinds that might have said more.

  // Only for a gang that is asked for by name.
  std::vector<Gauge> gauges = {};
  std::string holder = {};  ///< What those call the pods of its scheduler.
  std::vector<std::string> remarks = {};
};

std::string_view nameOf(GangStatus::State state);
std::string_view nameOf(Condition::Sort sort);

struct Evidence {
  const LiveGang& live;
  Diagnosis diagnosis = {};
  Json events = Json::array();  ///< Of its pods, and of what makes them.
  std::set<std::string> unseen = {};
  /// Whether the gang's scheduler is sure to pass over a pod with that schedulerName.
  std::function<bool(std::string_view)> isForeign = {};
};

GangStatus assess(const Evidence& evidence);

}  // namespace gangline
