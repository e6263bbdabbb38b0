#pragma once

#include <vector>

#include "kube/reader.hpp"
#include "manifest/field.hpp"
#include "reconcile/cluster_context.hpp"

namespace gangline {

/// The objects of the input that are part of no gang. They are created with only the attempt's annotation
/// added, and are never changed.
class OtherObjects {
 public:
  /// Throws if the cluster has one of the objects, and it differs from its manifest.
  OtherObjects(std::vector<Parsed> objects, ClusterContext cluster, MissingRights& rights);

  /// The objects that the cluster did not have.
  [[nodiscard]] const std::vector<Parsed>& fresh() const { return fresh_; }
  /// For a plugin's question: the object as the input has it if it is fresh, since its status says nothing
  /// yet.
  [[nodiscard]] Fact find(const ObjectId& id, MissingRights& rights) const;

  /// Creates the objects that the checks may depend on: a Namespace, a ServiceAccount, a LimitRange, a queue.
  void createPrerequisites();
  void createTheRest();

  /// Deletes what was created. Objects without a namespace stay, since others may have come to use them.
  void rollBack() const;

 private:
  void create(const Parsed& object);

  ClusterContext cluster_;
  std::vector<Parsed> fresh_;
  std::vector<Json> present_;
  std::vector<const Json*> attempted_;
};

}  // namespace gangline
