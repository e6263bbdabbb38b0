#pragma once

#include "reconcile/cluster_context.hpp"
#include "webhook/agenda.hpp"
#include "webhook/event_recorder.hpp"
#include "webhook/metrics.hpp"
#include "webhook/muster.hpp"
#include "webhook/patch_cache.hpp"
#include "webhook/serve.hpp"

namespace gangline::webhook {

/// What the reviews and the warden share. All of it can be had again from the cluster.
struct Office {
  const WebhookOptions& options;
  const Log& log;
  Metrics& metrics;
  ClusterContext cluster;

  Muster muster = {};
  PatchCache patches = {};
  Agenda agenda = {};
  EventRecorder recorder{cluster.client, log};
};

/// Pods come and go in bursts, and one look at their group will do for all.
inline constexpr Duration settlingTime = std::chrono::milliseconds(500);

}  // namespace gangline::webhook
