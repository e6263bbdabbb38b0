// The fields that Kubernetes itself sets on a stored object.
#pragma once

#include <algorithm>

#include "manifest/object_id.hpp"
#include "manifest/tree.hpp"
#include "system/clock.hpp"

namespace gangline {

inline const Json& ownersOf(const Json& object) { return listAt(object, {"metadata", "ownerReferences"}); }
inline const Json& finalizersOf(const Json& object) { return listAt(object, {"metadata", "finalizers"}); }

inline std::string_view resourceVersionOf(const Json& object) {
  return textAt(object, {"metadata", "resourceVersion"});
}

/// The start of the epoch for an object that has not been stored.
inline Timestamp creationOf(const Json& object) {
  return parseTimestamp(textAt(object, {"metadata", "creationTimestamp"})).value_or(Timestamp());
}

inline bool isTerminating(const Json& object) {
  return find(object, {"metadata", "deletionTimestamp"}) != nullptr;
}

inline bool isOwnedBy(const Json& object, std::string_view uid) {
  return std::ranges::any_of(ownersOf(object),
                             [&](const Json& owner) { return textAt(owner, {"uid"}) == uid; });
}

inline bool isPod(const Json& object) {
  return textAt(object, {"kind"}) == "Pod" && textAt(object, {"apiVersion"}) == "v1";
}

inline bool isBound(const Json& object) {
  return isPod(object) && !textAt(object, {"spec", "nodeName"}).empty();
}

/// A copy with only the given fields. Caches use it to keep no more than they read.
inline Json onlyFields(const Json& object, std::initializer_list<FieldPath> fields) {
  Json kept = Json::object();
  for (const FieldPath& path : fields) {
    if (const Json* value = find(object, path)) assign(kept, path, *value);
  }
  return kept;
}

/// The object's `apiVersion`, `kind` and `metadata`.
inline Json headOf(const Json& object) {
  return onlyFields(object, {{"apiVersion"}, {"kind"}, {"metadata"}});
}

/// Only what names the object and its version.
inline Json identityOf(const Json& object) {
  return onlyFields(object, {{"apiVersion"},
                             {"kind"},
                             {"metadata", "name"},
                             {"metadata", "namespace"},
                             {"metadata", "uid"},
                             {"metadata", "resourceVersion"}});
}

}  // namespace gangline
