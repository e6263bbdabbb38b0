#pragma once

// For reading the settings that a workload states in the scheduler's own labels and annotations.
// sdk.hpp leaves this out, so that its names cannot clash with those of a plugin that does not want them.

#include <algorithm>
#include <string>

#include "gangline/sdk/steps.hpp"
#include "gangline/sdk/workload_options.hpp"

namespace gangline::sdk {

/// Whether the workload object or any pod has a label or annotation whose key starts with `prefix`.
inline bool mentionsKeys(const Gang& gang, const std::string& prefix) {
  const auto hasKey = [&](const Json& map) {
    if (!map.is_object()) return false;
    const auto& keys = map.get_ref<const Json::object_t&>();
    const auto key = keys.lower_bound(prefix);
    return key != keys.end() && key->first.starts_with(prefix);
  };
  const auto mentions = [&](const Json& object) {
    return std::ranges::any_of(valueAt(object, Path("/metadata")), hasKey);
  };
  return mentions(gang.workload) || std::ranges::any_of(gang.roles, [&](const Role& role) {
           return mentions(role.pod) || std::ranges::any_of(role.variants, mentions);
         });
}

using detail::statedValue;
using detail::valueOfPods;

}  // namespace gangline::sdk
