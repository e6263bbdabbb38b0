#pragma once

#include "reconcile/cluster_context.hpp"
#include "reconcile/observe.hpp"

namespace gangline {

/// The objects with gangline's record that `delete` or `gc` may have to remove.
///
/// It lists every kind by label, since a plugin may have added any. Kinds that RBAC hides are skipped, with a
/// warning for those that gangline or an installed plugin adds.
class Inventory {
 public:
  /// With no namespace, it looks in all.
  Inventory(const ClusterContext& cluster, const std::string& namespaceName, const std::string& labels);

  [[nodiscard]] const std::set<GangKey>& keys() const { return keys_; }
  [[nodiscard]] ObservedGang observe(const GangKey& key) const {
    return gangline::observe(cache_, key, {kinds_});
  }
  [[nodiscard]] const std::optional<ApiError>& podsDenied() const { return podsDenied_; }

 private:
  CachingReader cache_{gangIndex};
  std::set<ObjectId> kinds_;
  std::set<GangKey> keys_;
  std::optional<ApiError> podsDenied_;
};

}  // namespace gangline
