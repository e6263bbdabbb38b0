#pragma once

#include "admission/office.hpp"
#include "admission/review.hpp"

namespace gangline::admission {

/// For a new workload: what its plugin wants on the object itself, and if it opts in by its own label, that
/// label on its pods. Throws Error for one whose pods would be refused.
Verdict reviewNewWorkload(const Json& object, const Office& office, const Site& site);

/// For a changed one: only the label on its pods. It asks the cluster nothing, and refuses nothing.
Verdict reviewChangedWorkload(const Json& object, const Json& before, const Office& office);

}  // namespace gangline::admission
