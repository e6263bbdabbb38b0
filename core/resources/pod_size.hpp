#pragma once

#include "gangline/json.hpp"
#include "gangline/resources.hpp"
#include "manifest/field.hpp"

namespace gangline {

/// What a pod (`metadata` and `spec`) asks for once the API server has filled in its defaults.
PodSize sizeOf(const Field& pod);

/// Refuses a container's `resources` unless its amounts are quantities.
void checkResources(const Field& resources);

/// A Kubernetes resource map.
Json toJson(const ResourceList& resources);

}  // namespace gangline
