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

/// Removes both annotations from a pod or a workload, since the pipeline would refuse them as unknown.
void eraseStatedWorkers(Json& holder);

/// Replaces the forecast by what the annotations of the workload or of its first role's pod state.
void applyStatedWorkers(GangMembership& membership);

/// A workload whose only role has one pod.
Workload workloadOfOne(const Json& pod);

/// Gives the only role its count. Without a count the pods are no gang, and the warning gives `reason`.
void countOwnerlessPods(GangMembership& membership, std::optional<int> count, std::string_view reason);

}  // namespace gangline::webhook
