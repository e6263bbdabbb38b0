#include "webhook/serve.hpp"

#include <array>

#include "reconcile/client_factory.hpp"
#include "webhook/handler.hpp"
#include "webhook/warden.hpp"

namespace gangline::webhook {
namespace {

using Level = LogEntry::Level;

Listener listenerFor(const Log& log, Metrics& metrics) {
  const auto onChange = [&](const Change& change) {
    Json fields = logFieldsOf(change.object);
    fields["gang"] = change.gang;
    if (!change.note.empty()) fields["note"] = change.note;
    if (change.verb == Change::Verb::created) {
      metrics.add(Metrics::Count::created);
      log({Level::info, "created", fields});
    } else if (change.verb == Change::Verb::deleted) {
      metrics.add(Metrics::Count::deleted);
      log({Level::info, "deleted", fields});
    } else {
      metrics.add(Metrics::Count::changed);
      log({Level::info, "changed", fields});
    }
  };
  return {onChange, [&](const Diagnostic& warning) { log({Level::warning, warning.describe()}); }};
}

struct Routes {
  Office& office;
  Handler& handler;
  const std::atomic<bool>& isReady;
  std::stop_token stop;

  web::Outcome operator()(const web::Request& request, web::Respond respond) const {
    if (request.path == "/mutate") {
      if (request.method != "POST") return web::Response{405, "use POST\n"};
      if (!request.isTrusted) return web::Response{403, "this needs the API server's client certificate\n"};
      return handler.answer(request, std::move(respond));
    }
    if (request.method != "GET") return web::Response{405, "use GET\n"};
    if (request.path == "/healthz") return web::Response{200, "ok\n"};
    if (request.path == "/readyz") {
      if (stop.stop_requested()) return web::Response{503, "draining\n"};
      return isReady ? web::Response{200, "ok\n"} : web::Response{503, "has not read the cluster yet\n"};
    }
    if (request.path == "/metrics") {
      const auto [groups, gatedPods] = office.muster.totals();
      return web::Response{200, office.metrics.text(groups, gatedPods), "text/plain; version=0.0.4"};
    }
    return web::Response{404, "there are /mutate, /healthz, /readyz and /metrics\n"};
  }
};

}  // namespace

void serve(const Options& options, const ClusterOptions& cluster, const WebhookOptions& webhook,
           const Log& log, const std::stop_token& stop) {
  if (webhook.listEvery < std::chrono::seconds(1)) throw Error({"--list-every: must be 1s or more"});
  Metrics metrics;
  ClientFactory factory(options, cluster, listenerFor(log, metrics), Handler::mostLookups + parallelRequests);
  webhook.tenancy.verify(factory.config());
  Office office{webhook, log, metrics, factory.cluster({})};

  std::atomic<bool> isReady = false;
  Handler handler(office);
  web::Server server(
      webhook.server, Routes{office, handler, isReady, stop},
      [&](const std::string& text, bool isBad) { log({isBad ? Level::error : Level::info, text}); });
  log({Level::info, "listening", {{"address", server.address()}}});
  const Warden warden(office, [&] {
    if (!isReady.exchange(true)) log({Level::info, "ready"});
  });

  while (sleepFor(std::chrono::hours(1), stop)) {
  }
  // The API server goes on calling until it has heard that this replica is leaving.
  log({Level::info, "draining"});
  server.shedConnections();
  sleepFor(webhook.drain, {});
  server.finish();
  handler.finish();
  log({Level::info, "stopped"});
}

}  // namespace gangline::webhook
