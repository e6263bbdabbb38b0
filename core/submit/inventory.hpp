#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reconcile/cluster_context.hpp"

namespace gangline {

/// What one run of a gang has on the cluster: the objects that gangline added, and separate pods.
struct Holding {
  ObjectId workload;
  std::string group;
  std::vector<Json> objects = {};
};

std::vector<Holding> holdingsAmong(std::vector<Json> objects);

struct Inventory {
  std::vector<Holding> holdings;  ///< Pods have lost their specs, but for the node.
  std::optional<ApiError> podsDenied;
};

/// Looks at every kind for `labels`, since a plugin may have added any; with no namespace, in all. Kinds that
/// RBAC hides are passed over, with a warning for those that matter.
Inventory takeInventory(const ClusterContext& cluster, const std::string& namespaceName,
                        const std::string& labels);

}  // namespace gangline
