#pragma once

// The annotations gangline.dev/workers and gangline.dev/worker-size.

#include <optional>

#include "webhook/membership.hpp"

namespace gangline::webhook {

struct StatedWorkers {
  std::optional<int> count;
  std::optional<ResourceList> size;

  /// Throws Error.
  static StatedWorkers on(const Json& object);

  [[nodiscard]] bool isWhole() const { return count && size; }
};

/// Takes them off a pod or a workload, for which nothing else knows them.
void eraseStatedWorkers(Json& holder);

/// Has what the workload or its first role's pod states take the forecast's place.
void applyStatedWorkers(GangMembership& membership);

/// A workload whose only role has one pod.
Workload workloadOfOne(const Json& pod);

/// Gives the only role its count. Without one it is no gang, since `reason`.
void countOwnerlessPods(GangMembership& membership, std::optional<int> count, std::string_view reason);

}  // namespace gangline::webhook
