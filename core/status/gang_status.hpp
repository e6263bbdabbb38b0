#pragma once

// Works out a gang's status from its pods, its events and its plugin's diagnosis. All of this is pure.

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "capacity/placement.hpp"
#include "status/diagnosis.hpp"

namespace gangline {

/// A sign that a gang's pods are not scheduled as a gang. docs/status.md lists the types.
struct Condition {
  std::string type;
  std::string message;
};

/// Counts pods that have not ended. Each count includes the ones after it.
struct PodCounts {
  int created = 0;
  int bound = 0;
  int running = 0;
};

struct RoleSummary {
  std::string name;
  int wanted = 0;
  int needed = 0;
  PodCounts pods = {};
  PodCounts members = {};  ///< Without spare pods that have a group of their own.
  int succeeded = 0;
  int failed = 0;
  ResourceList size = {};  ///< The requests of its largest pod, or else of its template.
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
  std::string replica = {};

  State state = State::unknown;
  int bound = 0;  ///< Counts only pods that the gang needs.
  int needed = 0;
  PodCounts members = {};  ///< The sum over the roles.
  std::vector<RoleSummary> roles = {};
  std::optional<Wait> wait = {};
  std::vector<Condition> conditions = {};
  std::set<std::string> unseen = {};  ///< What could not be read.

  // These are filled in only for a gang that is asked for by name.
  std::vector<Gauge> gauges = {};
  std::string holder = {};  ///< The key in `Gauge::held` for its scheduler's pods.
  std::vector<std::string> remarks = {};
  std::set<std::string> behind = {};  ///< The workloads that hold the room or the quota that it waits for.
  std::optional<int> position = {};   ///< In its queue, from 1.

  [[nodiscard]] bool waitsFor(Wait::Cause cause) const { return wait && wait->cause == cause; }
};

std::string_view nameOf(GangStatus::State state);

/// All that was read about one gang.
struct GangFacts {
  const LiveGang& live;
  Diagnosis diagnosis = {};
  Json events = Json::array();  ///< About its pods and their controllers.
  std::set<std::string> unseen = {};
  std::string missingPriorityClass = {};  ///< One that its pods name, and that does not exist.
  /// Whether the gang's scheduler is certain to ignore a pod with that schedulerName.
  std::function<bool(std::string_view)> isOtherScheduler = {};
  const std::map<std::string, Labels, std::less<>>* nodeLabels =
      nullptr;  ///< Read only for a gang that requires a topology.
};

GangStatus assess(const GangFacts& facts);

// `assess` calls these two once the status has its counts and its state.
std::optional<Wait> waitOf(const GangStatus& status, const GangFacts& facts);
std::vector<Condition> conditionsOf(const GangStatus& status, const GangFacts& facts);

}  // namespace gangline
