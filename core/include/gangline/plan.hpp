#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "gangline/error.hpp"
#include "gangline/gang.hpp"
#include "gangline/json.hpp"

namespace gangline {

struct Guarantee {
  enum class Level {
    none,
    quota,  ///< Admitted together; nodes are not held.
    whole,  ///< All or nothing on nodes.
  };

  Level level = Level::none;
  std::string reason;
};

std::string_view nameOf(Guarantee::Level level);

/// What one step did.
struct StepReport {
  struct Change {
    std::string role;  ///< Empty for the workload object.
    std::string field;
    Json value;           ///< Null when the field was removed.
    bool perPod = false;  ///< The value differs between the role's pods, and `value` is one pod's.
  };

  std::string name;
  std::vector<Change> changes = {};
  std::vector<std::string> objects = {};  ///< Each as `Kind/name`.
};

/// Everything to create for one gang, and what the scheduler then guarantees.
struct Plan {
  /// Where each setting is from, for people: a field of the manifest, a flag, the config, a step or the
  /// plugin.
  struct Sources {
    std::string scheduler;
    std::string queue;
    std::string priorityClass;
    std::string timeout;
    std::string requiredTopology = {};
    std::string preferredTopology = {};
  };

  Gang gang;
  std::string scheduler;
  Guarantee guarantee;
  /// `gang.group`, and then any further groups into which the scheduler put pods.
  std::vector<std::string> groups;

  std::vector<Json> before;
  /// The changed objects, in the order given; or, for an Application, its pods.
  std::vector<Json> workload;
  std::vector<Json> after;

  std::vector<StepReport> steps;
  std::vector<Diagnostic> warnings;
  Sources sources = {};
};

}  // namespace gangline
