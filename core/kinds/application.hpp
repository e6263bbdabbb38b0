#pragma once

// An Application at other counts than its manifest's.

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "engines/parallelism.hpp"
#include "kinds/workload.hpp"

namespace gangline {

/// What a role's fields say of it at any count. Scaling it is like editing its `replicas`.
struct RoleRules {
  std::string name;
  int initial = 0;
  int least = 0;  ///< `scale.min`
  int most = 0;   ///< `scale.max`
  ParallelismRequest asked = {};
  std::optional<int> needed = {};  ///< The pods for a parallelism that is kept. Others are standby.
  std::optional<int> minAvailable = {};

  [[nodiscard]] int working(int count) const { return std::min(needed.value_or(count), count); }
  [[nodiscard]] int minimum(int count) const {
    return std::min(minAvailable.value_or(count), working(count));
  }
  [[nodiscard]] long long parallelism(int count) const;
};

/// Throws at a count that is not valid.
RoleRules readRoleRules(const Field& role);

/// Some pods of a role.
struct Cast {
  std::vector<int> indices;
  int minAvailable = 0;  ///< The first that many.
  int standby = 0;
  long long parallelism = 0;
};

/// From 0 to `count` - 1.
std::vector<int> firstIndices(int count);

/// Makes the workload stand for those pods, with one Cast for each role.
void recastApplication(Workload& application, std::vector<Cast> casts);

}  // namespace gangline
