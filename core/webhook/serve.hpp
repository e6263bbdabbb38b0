#pragma once

#include <stop_token>

#include "gangline/cluster_options.hpp"
#include "gangline/options.hpp"
#include "kube/log.hpp"
#include "web/server.hpp"
#include "webhook/tenancy.hpp"

namespace gangline::webhook {

/// docs/webhook.md describes each.
struct WebhookOptions {
  web::ServerOptions server;
  Tenancy tenancy;
  bool failsOpen = false;
  Duration grace = std::chrono::minutes(1);
  Duration sizingTimeout = std::chrono::minutes(1);
  Duration listEvery = std::chrono::minutes(5);
  Duration drain = std::chrono::seconds(5);
};

/// Serves until a stop is requested, and then drains. Throws Error if it cannot start.
void serve(const Options& options, const ClusterOptions& cluster, const WebhookOptions& webhook,
           const Log& log, const std::stop_token& stop);

}  // namespace gangline::webhook
