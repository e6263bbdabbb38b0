#pragma once

#include <vector>

#include "gangline/json.hpp"
#include "manifest/field_path.hpp"

namespace gangline {

/// One field that was added, removed or replaced. The pointers are into the compared trees; nullptr means
/// that the field is absent on that side.
struct Difference {
  FieldPath path;
  const Json* before;
  const Json* after;
};

/// The smallest fields in which two objects differ. Elements of a list that Kubernetes merges are named by
/// their key, so the paths still hold after someone inserts another element.
std::vector<Difference> differences(const Json& before, const Json& after);

/// A JSON Patch (RFC 6902) from one object to the other. Unlike `Json::diff`, it takes linear time for
/// mappings whose keys are in the same order.
Json jsonPatchBetween(const Json& before, const Json& after);

}  // namespace gangline
