#pragma once

#include <string>
#include <vector>

#include "manifest/object_id.hpp"

namespace gangline {

/// Names one gang on a cluster.
struct GangKey {
  /// Loose pods count as one Pod with their gang's name. Without a kind, it stands for any kind.
  ObjectId workload;
  /// Tells the workload's runs and replicas apart. Empty stands for all of them.
  std::string group = {};

  /// The gang that a pod or an added object says it is part of.
  static GangKey of(const Json& member);

  [[nodiscard]] bool includes(const Json& member) const;
  /// A label selector for all members of the workload's gangs.
  [[nodiscard]] std::string selector() const;
  /// What `gangIndex` gives for the gang's members.
  [[nodiscard]] std::string indexKey() const;

  friend auto operator<=>(const GangKey&, const GangKey&) = default;
};

/// The IndexFunc of every cache that `observe` reads.
std::vector<std::string> gangIndex(const Json& object);

}  // namespace gangline
