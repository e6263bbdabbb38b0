#pragma once

// Exact arithmetic on Kubernetes' resource maps, such as `Role::requests`.
// sdk.hpp leaves this out, so that its names cannot clash with those of a plugin that does not want them.

#include <cstdint>
#include <string>

#include "gangline/quantity.hpp"
#include "gangline/sdk/steps.hpp"

namespace gangline::sdk {

using gangline::Quantity;

/// Zero if the map lacks the resource. Throws Refusal if it has something that is no quantity.
inline Quantity amountOf(const Json& resources, const std::string& name) {
  const Json& value = valueAt(resources, Path() / name);
  if (value.is_null()) return {};
  const auto amount = Quantity::parse(value.is_string() ? value.get<std::string>() : value.dump());
  if (!amount) throw Refusal(name + ": " + value.dump() + " is not a quantity; write it like 500m or 2Gi");
  return *amount;
}

/// `sum`, and `times` times `resources`.
inline Json addResources(Json sum, const Json& resources, std::int64_t times = 1) {
  if (sum.is_null()) sum = Json::object();
  for (const auto& entry : resources.items()) {
    const std::string& name = entry.key();
    sum[name] = (amountOf(sum, name) + amountOf(resources, name) * times).toString();
  }
  return sum;
}

}  // namespace gangline::sdk
