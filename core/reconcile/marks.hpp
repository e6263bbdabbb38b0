#pragma once

// Reading objects as a cluster holds them.

#include <algorithm>
#include <optional>
#include <string_view>

#include "gang/keys.hpp"
#include "gangline/names.hpp"
#include "manifest/object_id.hpp"
#include "manifest/tree.hpp"
#include "pipeline/record.hpp"
#include "system/clock.hpp"

namespace gangline {

inline const Json& ownersOf(const Json& object) { return listAt(object, {"metadata", "ownerReferences"}); }
inline const Json& finalizersOf(const Json& object) { return listAt(object, {"metadata", "finalizers"}); }
inline bool isTerminating(const Json& object) {
  return find(object, {"metadata", "deletionTimestamp"}) != nullptr;
}

inline bool isPod(const Json& object) {
  return textAt(object, {"kind"}) == "Pod" && textAt(object, {"apiVersion"}) == "v1";
}
inline bool isBound(const Json& object) {
  return isPod(object) && !textAt(object, {"spec", "nodeName"}).empty();
}

inline std::optional<Timestamp> creationOf(const Json& object) {
  return parseTimestamp(textAt(object, {"metadata", "creationTimestamp"}));
}

inline std::string roleOfPod(const Json& pod) {
  return std::string(textAt(pod, FieldPath::label(keys::role)));
}

inline bool isOwnedBy(const Json& object, std::string_view uid) {
  return std::ranges::any_of(ownersOf(object),
                             [&](const Json& owner) { return textAt(owner, {"uid"}) == uid; });
}

/// The label may be short for a single pod's own long name.
inline ObjectId looseGangOf(const Json& pod) {
  ObjectId id = ObjectId::of(pod);
  const std::string_view label = textAt(pod, FieldPath::label(keys::gang));
  if (label != asLabelValue(id.name)) id.name = label;
  return id;
}

/// A record that is damaged, or of a later format, makes the object someone else's.
inline std::optional<Record> legibleRecordOf(const Json& object) {
  const Origin origin;
  try {
    return readRecord(Field(object, origin));
  } catch (const Error&) {
    return std::nullopt;
  }
}

/// The plugin under which the webhook admitted a workload; empty if it did not.
inline std::string_view servingPluginOf(const Json& workload) {
  return textAt(workload, FieldPath::annotation(keys::servedBy));
}

inline bool isSchedulersGroup(const Json& object) {
  const auto record = legibleRecordOf(object);
  return record && record->createdBy == record->scheduler;
}

}  // namespace gangline
