#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "kinds/workload.hpp"

namespace gangline::webhook {

struct RoleMatch {
  std::size_t role;
  /// The pod has a label that the operator gives to that role.
  bool isLabelled;
  /// The labels that the match depends on.
  std::vector<std::string> labels;
};

/// The role from which an operator has made the pod; empty if it can be none. Throws if it could be several.
std::optional<RoleMatch> matchRole(const Workload& workload, const Json& pod);

}  // namespace gangline::webhook
