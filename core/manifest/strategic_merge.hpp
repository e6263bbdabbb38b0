#pragma once

#include <string_view>

#include "gangline/json.hpp"
#include "manifest/field.hpp"

namespace gangline {

/// The key by which Kubernetes merges the pod's list called `field`; empty for a list that is replaced whole.
std::string_view mergeKey(std::string_view field);

/// Merges `patch` into a pod as `kubectl patch --type strategic` does, with its directives and its order.
void strategicMerge(Json& pod, const Field& patch);

}  // namespace gangline
