// The labels, annotations and gate that gangline leaves on objects.
#pragma once

#include "gang/keys.hpp"
#include "kinds/kinds.hpp"
#include "kube/metadata.hpp"
#include "pipeline/record.hpp"

namespace gangline {

struct PlannerConfig;

/// Empty if the record is missing, damaged or of a later format, or has a name that no object can have. Such
/// an object is not gangline's to change.
std::optional<Record> legibleRecordOf(const Json& object);

/// The same, with empty fields in place of none.
inline Record recordOf(const Json& object) { return legibleRecordOf(object).value_or(Record()); }

/// Whether the field is a label or an annotation of gangline's, or of an installed scheduler's.
bool isOwnKey(const FieldPath& field, const PlannerConfig& config);

/// Undoes what the pod's record says of those keys, and removes the record. A record is only its author's
/// claim, so all other fields stay. Throws if the record is damaged.
Json withoutOwnKeys(Json pod, const PlannerConfig& config);

/// A scheduler's plugin added the object, so it may hold capacity.
inline bool isSchedulersGroup(const Json& object) {
  const auto record = legibleRecordOf(object);
  return record && record->createdBy == record->scheduler;
}

inline std::string labelOf(const Json& object, std::string_view key) {
  return std::string(textAt(object, FieldPath::label(key)));
}

inline bool isLivePod(const Json& pod) { return !podHasEnded(pod) && !isTerminating(pod); }

inline bool hasSucceeded(const Json& pod) { return textAt(pod, {"status", "phase"}) == "Succeeded"; }

inline std::string roleOfPod(const Json& pod) { return labelOf(pod, keys::role); }

/// Empty unless the pod joins its group only after it is stored.
inline std::string membershipLabelOf(const Json& pod) { return labelOf(pod, keys::membership); }

/// The run for which the webhook changed or created the object; empty if it did not.
inline std::string servedRunOf(const Json& object) { return labelOf(object, keys::served); }

/// The plugin under which the webhook admitted a workload; empty if it did not.
inline std::string_view servingPluginOf(const Json& workload) {
  return textAt(workload, FieldPath::annotation(keys::servedBy));
}

inline FieldPath gatePath() { return {"spec", "schedulingGates", FieldPath::where("name", keys::sizing)}; }
inline bool isGated(const Json& pod) { return find(pod, gatePath()) != nullptr; }

/// The webhook changed or created the object. The gate counts too, since anyone may remove a label.
inline bool isServed(const Json& object) { return !servedRunOf(object).empty() || isGated(object); }

}  // namespace gangline
