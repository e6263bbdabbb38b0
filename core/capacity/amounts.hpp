#pragma once

// Amounts of resources, for sums that must be quick and for people.

#include <cstdint>
#include <string>
#include <string_view>

#include "gangline/json.hpp"
#include "gangline/resources.hpp"

namespace gangline {

/// The resource of which each pod takes one.
inline constexpr const char* podSlots = "pods";

/// Rounded up. It stops at 2^62, which is more than any node has of anything.
std::int64_t thousandthsOf(Quantity amount);

/// Reads a resource map that a cluster has stored. What is no quantity is left out.
ResourceList resourcesIn(const Json& map);

/// With no amount above 2^46, or 64 TiB, so that sums over a whole cluster cannot overflow.
ResourceList capped(const ResourceList& amounts);

/// `whole` less `taken`, and never below zero. It has the names of `whole`.
ResourceList whatIsLeft(const ResourceList& whole, const ResourceList& taken);

/// `1.5` for CPU, `3.2Gi` for memory. Bytes are rounded.
std::string roughly(std::string_view resource, Quantity amount);

/// `1.5 CPU`, `3.2Gi of memory`, `2 example.org/gpu`.
std::string inWords(std::string_view resource, Quantity amount);

}  // namespace gangline
