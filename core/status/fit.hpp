// `gangline fit`.
#pragma once

#include <optional>
#include <vector>

#include "capacity/simulation.hpp"
#include "kube/reader.hpp"
#include "submit/input.hpp"

namespace gangline {

struct FitReport {
  std::vector<Fit> fits = {};
  std::optional<NodeCapacity> room = {};  ///< Before any of the gangs is placed.
  std::vector<Diagnostic> warnings = {};
};

/// With a client, the pods are sized by a dry run, and what RBAC denies to that is noted in `rights`.
FitReport fitOf(const Input& input, const Reader& reader, const PlannerConfig& config, const Client* client,
                MissingRights& rights);

}  // namespace gangline
