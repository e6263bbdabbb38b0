#pragma once

#include <vector>

#include "manifest/field.hpp"
#include "reconcile/cluster_context.hpp"

namespace gangline {

/// The objects of the input that are part of no gang. They are created as they are, but for the attempt's
/// mark, and never changed.
class OtherObjects {
 public:
  /// Looks for them. Throws if one is there, and differs.
  OtherObjects(std::vector<Parsed> objects, ClusterContext cluster, MissingRights& rights);

  /// Those that the cluster did not have.
  [[nodiscard]] const std::vector<Parsed>& fresh() const { return fresh_; }

  /// Those that the checks may depend on: a Namespace, a ServiceAccount, a LimitRange, a queue.
  void createGroundwork();
  void createTheRest();

  /// Deletes what was created, but for what has no namespace: others may have come to use that.
  void rollBack() const;

 private:
  void create(const Parsed& object);

  ClusterContext cluster_;
  std::vector<Parsed> fresh_;
  std::vector<Json> present_;
  std::vector<const Json*> attempted_;
};

}  // namespace gangline
