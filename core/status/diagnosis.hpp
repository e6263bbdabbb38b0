#pragma once

#include <map>
#include <optional>
#include <string>

#include "capacity/quota.hpp"
#include "loader/inquiry.hpp"
#include "pipeline/planner_config.hpp"
#include "status/live_gang.hpp"

namespace gangline {

/// Why a gang is waiting, and what the user can do about it.
struct Wait {
  enum class Cause {
    queueMissing,
    queueClosed,
    overQuota,
    noRoom,
    tooFewPods,
    groupMissing,
    gated,
    timedOut,
    unseen,
    suspended,
    other,
    unknown,  ///< The objects that would give the cause could not be read.
    priorityClassMissing,
  };

  Cause cause;
  std::string message;
  std::string remedy = {};
  bool isAfterPreemption = false;  ///< The gang had started. `cause` says why it cannot start again.
  std::string plugin = {};         ///< Under a queueing plugin: which of the two it waits for, if either.
};

/// The reason that is shown: `preempted`, or else the name of the cause.
std::string_view nameOf(const Wait& wait);

/// What a scheduler's plugin says about a gang on a cluster. sdk/status.hpp describes each field.
struct Diagnosis {
  struct Reservation {
    std::optional<int> minimum = {};
    std::optional<ResourceList> requests = {};
    int held = 0;
  };

  std::optional<Wait> wait = {};
  std::string queue = {};
  std::optional<int> minimum = {};
  std::map<std::string, Reservation> roles = {};
  ResourceList reserved = {};
  std::string unqueued = {};
  std::string notHeld = {};
  std::string preemption = {};
  std::optional<Quota> quota = {};

  [[nodiscard]] Reservation reservationFor(const std::string& role) const {
    return roles.contains(role) ? roles.at(role) : Reservation();
  }
};

Diagnosis diagnose(const Scheduler& scheduler, const LiveGang& live, const Json& events,
                   const Informant& informant);

}  // namespace gangline
