// What an object must show of itself before the Applier takes it for a gang's. Anybody who may create a pod
// can give it any labels and any record, so a pod's word counts for that pod alone.
#pragma once

#include "kube/reader.hpp"
#include "reconcile/desired.hpp"

namespace gangline {

/// Whether an object that has the name of one that was to be created is that same object.
bool isOfSameRun(const Json& found, const Json& sent);

/// Whether an object that has changed since it was `judged` is still what it was judged to be.
bool hasSameMarks(const Json& latest, const Json& judged);

/// Whether an object that a scheduler keeps, such as Kueue's Workload, is for the gang's obsolete objects and
/// for nothing else. It has no mark of gangline's, so its owners tell.
bool isKeptForObsoletePods(const Json& object, const DesiredGang& wanted, const ObservedGang& observed,
                           const Reader& api);

}  // namespace gangline
