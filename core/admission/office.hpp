#pragma once

#include "admission/agenda.hpp"
#include "admission/docket.hpp"
#include "admission/journal.hpp"
#include "admission/metrics.hpp"
#include "admission/muster.hpp"
#include "admission/webhook.hpp"
#include "launch/site.hpp"

namespace gangline::admission {

/// What the reviews and the warden share. All of it can be had again from the cluster.
struct Office {
  const WebhookOptions& options;
  const Log& log;
  Metrics& metrics;
  Site site;

  Muster muster = {};
  Docket docket = {};
  Agenda agenda = {};
  Journal journal{site.client, log};
};

/// Pods come and go in bursts, and one look at their group will do for all.
inline constexpr Duration settlingTime = std::chrono::milliseconds(500);

}  // namespace gangline::admission
