#pragma once

#include <optional>

#include "webhook/office.hpp"

namespace gangline::webhook {

/// When a group wants its next turn, if nothing happens to it.
struct NextTurn {
  std::optional<Duration> within = {};
  /// It waits for something that no watch shows, and so looks again after a pause that grows.
  bool isWaiting = false;
};

/// Brings one group into line: sizes it and opens its gates, resizes and adopts it, or releases it.
/// Throws Error.
NextTurn keepUp(const GroupKey& group, Office& office, const ClusterContext& cluster);

/// The group has lately expired with no pod. Its pods are being refused, and each attempt would have it hold
/// capacity anew, so it is made only once a pod is stored.
bool isOnProbation(const Presence& presence, const WebhookOptions& options);

}  // namespace gangline::webhook
