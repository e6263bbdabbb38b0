#pragma once

// An API server drops the fields of a feature that is off, and says nothing. These checks read them back from
// a dry run. Each does nothing unless the scheduler has feature gates, and throws Error.

#include "gangline/plan.hpp"
#include "kube/client.hpp"
#include "pipeline/planner_config.hpp"

namespace gangline {

void checkPodKeepsGroup(const Json& sent, const Json& stored, const Scheduler* scheduler);

/// For a caller that may not create pods. It tries a PodTemplate, from which the same fields are dropped.
void tryPodTemplate(const Plan& plan, const Scheduler* scheduler, const Client& client);

void tryGroups(const Plan& plan, const Scheduler* scheduler, const Client& client);

}  // namespace gangline
