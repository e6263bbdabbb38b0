#pragma once

// Makes a role's template look to a scheduler as its pods will.

#include "capacity/simulation.hpp"
#include "kinds/workload.hpp"
#include "submit/preflight.hpp"

namespace gangline {

/// Sets the candidate's gang, with one pod for each role: the result of its dry run, or else its template,
/// and the labels that its controller adds. Rules that depend on what cannot be foreseen are noted as
/// skipped.
void setExpectedPods(Candidate& candidate, Gang planned, const Workload& workload, const Probes& probes,
                     const Informant& informant);

}  // namespace gangline
