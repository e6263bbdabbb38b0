#pragma once

#include <string>
#include <vector>

#include "reconcile/applier.hpp"

namespace gangline {

/// `objects` as condemned, together with what their scheduler keeps for the groups of the pods among them.
/// A group that has a pod in `staying` is left for its scheduler to end, which might otherwise delete that
/// pod.
Observed condemn(std::vector<Json> objects, const ClusterContext& cluster,
                 const std::vector<Json>& staying = {});

/// Deletes them in the reverse order of their creation. Returns those that linger.
std::vector<Json> tearDown(std::vector<Json> objects, const ClusterContext& cluster, const std::string& gang,
                           const std::string& note = "", const std::vector<Json>& staying = {});

}  // namespace gangline
