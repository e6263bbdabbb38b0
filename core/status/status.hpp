#pragma once

// `gangline status`.

#include <optional>
#include <string>
#include <vector>

#include "manifest/label_selector.hpp"
#include "status/gang_status.hpp"
#include "status/view.hpp"

namespace gangline {

struct StatusReport {
  std::vector<GangStatus> gangs = {};  ///< By namespace and name.
  std::vector<ObjectId> notFound = {};
  Timestamp time = {};
  std::vector<Diagnostic> warnings = {};
};

/// `scope` is a namespace, or empty for all. With `names`, only those gangs, and the use of nodes and queues.
StatusReport statusOf(const View& view, const std::string& scope, const std::vector<ObjectId>& names,
                      const LabelSelector& selector, const PlannerConfig& config);

}  // namespace gangline
