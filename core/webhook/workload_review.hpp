#pragma once

#include "webhook/pod_planner.hpp"
#include "webhook/review.hpp"

namespace gangline::webhook {

/// For a new workload: what its plugin wants on the object itself, and if it opts in by its own label, that
/// label on its pods. Throws Error for one whose pods would be refused.
AdmissionResponse reviewNewWorkload(const Json& object, const Lookups& lookups);

/// For a changed one: only the label on its pods. It asks the cluster nothing, and refuses nothing.
AdmissionResponse reviewChangedWorkload(const Json& object, const Json& before, const Tenancy& tenancy,
                                        const Kinds& kinds);

}  // namespace gangline::webhook
