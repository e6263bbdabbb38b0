// Checks that an object belongs to a gang. A pod's labels and annotations can be forged, so they never
// justify a change to another object.
#pragma once

#include "kube/reader.hpp"
#include "reconcile/desired.hpp"

namespace gangline {

/// Whether an object that has the name of one that was to be created is that same object.
bool isOfSameRun(const Json& found, const Json& sent);

/// After a conflict on delete: whether the object still belongs to what it belonged to when it was `judged`.
bool hasSameMarks(const Json& latest, const Json& judged);

/// Whether an object that a scheduler keeps, such as Kueue's Workload, is for the gang's obsolete objects and
/// for nothing else. It has no mark of gangline's, so its owners tell.
bool isKeptForObsoletePods(const Json& object, const DesiredGang& wanted, const ObservedGang& observed,
                           const Reader& api);

}  // namespace gangline
