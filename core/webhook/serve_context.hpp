#pragma once

#include "kube/controller.hpp"
#include "kube/event_recorder.hpp"
#include "reconcile/reconcile.hpp"
#include "webhook/gang_cache.hpp"
#include "webhook/metrics.hpp"
#include "webhook/patch_cache.hpp"
#include "webhook/pod_planner.hpp"
#include "webhook/serve.hpp"

namespace gangline::webhook {

/// Pods come and go in bursts, and one reconcile will do for a whole burst.
inline constexpr Duration settlingTime = std::chrono::milliseconds(500);

/// What the reviews and the controller share. It is thread-safe, and a restart rebuilds it from the cluster.
struct ServeContext {
  const WebhookOptions& options;
  const Log& log;
  Metrics& metrics;
  ClusterContext cluster;
  EventRecorder recorder{cluster.client, log};
  Throttle throttle{};
  PatchCache patches = {};
  Controller<GangKey> controller{[](const GangKey& key) { return key.workload.namespaceName; }};
  GangCache cache{cluster.client, cacheOptions()};

  /// `api` must outlive the result.
  [[nodiscard]] Lookups lookups(const Reader& api, const std::stop_token& stop);
  [[nodiscard]] Applier applierFor(const std::stop_token& stop, Applier::Options how) const;
  /// Counts and logs a failure: of a gang's reconcile, or with nullptr of an informer.
  void onError(const std::exception& error, const GangKey* key);

  [[nodiscard]] GangCache::Options cacheOptions();
};

}  // namespace gangline::webhook
