#pragma once

// `gangline fit`.

#include <optional>
#include <vector>

#include "capacity/simulation.hpp"
#include "status/view.hpp"
#include "submit/input.hpp"

namespace gangline {

struct FitReport {
  std::vector<Fit> fits = {};
  std::optional<NodeCapacity> room = {};  ///< Before any of them.
  std::vector<Diagnostic> warnings = {};
};

/// With `site`, the pods are sized by a dry run on it, and what that was denied is added to `rights`.
FitReport forecast(const Input& order, const View& view, const PlannerConfig& config,
                   const ClusterContext* cluster, MissingRights& rights);

}  // namespace gangline
