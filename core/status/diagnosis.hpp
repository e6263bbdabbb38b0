#pragma once

// What a scheduler's plugin says of a gang on a cluster. sdk/status.hpp describes each field.

#include <map>
#include <optional>
#include <string>

#include "loader/inquiry.hpp"
#include "pipeline/planner_config.hpp"
#include "status/live_gang.hpp"

namespace gangline {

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
    unknown,  ///< What would tell could not be seen.
  };

  Cause cause;
  std::string message;
  std::string remedy = {};
};

std::string_view nameOf(Wait::Cause cause);

struct Diagnosis {
  struct Seats {
    std::optional<int> minimum;
    std::optional<ResourceList> requests;
    int held = 0;
  };

  std::optional<Wait> wait = {};
  std::string queue = {};
  std::optional<int> minimum = {};
  std::map<std::string, Seats> roles = {};
  ResourceList reserved = {};
  std::string unqueued = {};
  std::string notHeld = {};
};

Diagnosis diagnose(const Scheduler& scheduler, const LiveGang& live, const Json& events,
                   const Informant& informant);

enum class PodStage { waiting, bound, running, succeeded, failed, leaving };

PodStage stageOfPod(const Json& pod);

}  // namespace gangline
