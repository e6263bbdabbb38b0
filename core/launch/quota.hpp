#pragma once

#include <optional>
#include <string>

#include "gangline/gang.hpp"

namespace gangline {

struct Shortfall {
  bool isPermanent;  ///< Even with nothing else running.
  std::string text;
};

/// How a ResourceQuota falls short of `times` the gang's minimum, in pods or requests. A quota with scopes
/// may not apply to these pods, and is passed over.
std::optional<Shortfall> shortfallOf(const Json& quota, const Gang& gang, int times = 1);

}  // namespace gangline
