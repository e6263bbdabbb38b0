#pragma once

// A queueing plugin that admits gangs, over a scheduler that places them.

#include <string>
#include <string_view>

#include "pipeline/planner_config.hpp"

namespace gangline {

/// The name under which plans and records have a gang's plugins: `volcano`, or `kueue+volcano`.
struct SchedulerName {
  std::string queueing;  ///< Empty if there is no such plugin.
  std::string placing;

  static SchedulerName of(std::string_view text);
  /// With the queueing plugin of the settings.
  static SchedulerName under(const Settings& settings, std::string placing);

  [[nodiscard]] std::string toString() const { return queueing.empty() ? placing : queueing + "+" + placing; }
  [[nodiscard]] bool includes(std::string_view plugin) const {
    return plugin == placing || (!queueing.empty() && plugin == queueing);
  }
};

/// The two as one scheduler. Throws Error unless each lists the feature for its part.
Scheduler combine(const Scheduler& queueing, const Scheduler& placing);

}  // namespace gangline
