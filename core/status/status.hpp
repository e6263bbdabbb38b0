#pragma once

// `gangline status`.

#include <optional>
#include <string>
#include <vector>

#include "kube/reader.hpp"
#include "manifest/label_selector.hpp"
#include "pipeline/planner_config.hpp"
#include "status/gang_status.hpp"

namespace gangline {

struct StatusReport {
  std::vector<GangStatus> gangs = {};  ///< By namespace and name.
  std::vector<ObjectId> notFound = {};
  Timestamp time = {};
  std::vector<Diagnostic> warnings = {};
};

/// `scope` is a namespace, or empty for all. With `names`, only those gangs, and the use of nodes and queues.
StatusReport statusOf(const Reader& reader, const std::string& scope, const std::vector<ObjectId>& names,
                      const LabelSelector& selector, const PlannerConfig& config);

}  // namespace gangline
