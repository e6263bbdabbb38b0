#pragma once

// Reads, converts and prints amounts of resources.

#include <cstdint>
#include <string>
#include <string_view>

#include "gangline/json.hpp"
#include "gangline/resources.hpp"

namespace gangline {

/// Each pod takes one of this resource.
inline constexpr const char* podSlots = "pods";

/// The name under which nodes and queues have the devices of a class.
inline std::string resourceOfClass(const std::string& deviceClass) { return "deviceclass/" + deviceClass; }

/// Rounds up. The result is at most 2^62, which is more than any node has of anything.
std::int64_t thousandthsOf(Quantity amount);

/// Reads a resource map that a cluster has stored. Values that are not quantities are left out.
ResourceList resourcesIn(const Json& map);

/// Limits each amount to 2^46, or 64 TiB, so that sums over a whole cluster cannot overflow.
ResourceList capped(const ResourceList& amounts);

/// Subtracts `taken` from `whole`, but not below zero. The result has only the resources of `whole`.
ResourceList whatIsLeft(const ResourceList& whole, const ResourceList& taken);

/// `1.5` for CPU, `3.2Gi` for memory. Bytes are rounded.
std::string roughly(std::string_view resource, Quantity amount);

/// `1.5 CPU`, `3.2Gi of memory`, `2 example.org/gpu`.
std::string inWords(std::string_view resource, Quantity amount);

}  // namespace gangline
