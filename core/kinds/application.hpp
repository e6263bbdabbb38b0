#pragma once

// Planning an Application at counts other than its manifest's, as a pool does when it scales.

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "engines/parallelism.hpp"
#include "kinds/workload.hpp"

namespace gangline {

/// The rules that give a role's minimum and parallelism at any pod count. Scaling a role has the same effect
/// as editing its `replicas`.
struct RoleRules {
  std::string name;
  int initial = 0;
  int least = 0;  ///< `scale.min`
  int most = 0;   ///< `scale.max`
  ParallelismRequest asked = {};
  /// How many pods a fixed parallelism needs. Any further pods are on standby.
  std::optional<int> needed = {};
  std::optional<int> minAvailable = {};

  [[nodiscard]] int working(int count) const { return std::min(needed.value_or(count), count); }
  [[nodiscard]] int minimum(int count) const {
    return std::min(minAvailable.value_or(count), working(count));
  }
  [[nodiscard]] long long parallelism(int count) const;
};

/// Reads one entry of `spec.roles`. Throws Error if a count is not valid.
RoleRules readRoleRules(const Field& role);

/// The pods of one role that are to be planned, by index.
struct Cast {
  std::vector<int> indices;
  int minAvailable = 0;  ///< How many of `indices`, from the front, are needed.
  int standby = 0;
  long long parallelism = 0;
};

/// From 0 to `count` - 1.
std::vector<int> firstIndices(int count);

/// Changes `application` to describe the pods in `casts`, which has one entry for each role.
void recastApplication(Workload& application, std::vector<Cast> casts);

}  // namespace gangline
