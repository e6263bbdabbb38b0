#include "webhook/serve.hpp"

#include <array>
#include <thread>

#include "reconcile/client_factory.hpp"
#include "webhook/gang_reconciler.hpp"
#include "webhook/handler.hpp"

namespace gangline::webhook {
namespace {

using Level = LogEntry::Level;

Listener listenerFor(const Log& log, Metrics& metrics) {
  const auto onChange = [&](const Change& change) {
    Json fields = logFieldsOf(change.object);
    fields["gang"] = change.gang;
    if (!change.note.empty()) fields["note"] = change.note;
    const auto note = [&](Metrics::Count count, const char* message) {
      metrics.add(count);
      log({Level::info, message, fields});
    };
    if (change.verb == Change::Verb::created) note(Metrics::Count::created, "created");
    if (change.verb == Change::Verb::deleted) note(Metrics::Count::deleted, "deleted");
    if (change.verb == Change::Verb::configured) note(Metrics::Count::changed, "changed");
  };
  return {onChange, [&](const Diagnostic& warning) { log({Level::warning, warning.describe()}); }};
}

struct Routes {
  ServeContext& context;
  Handler& handler;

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
      return context.cache.hasSynced() ? web::Response{200, "ok\n"}
                                       : web::Response{503, "has not read the cluster yet\n"};
    }
    if (request.path == "/metrics") {
      const auto [groups, gatedPods] = context.cache.totals();
      return web::Response{200, context.metrics.text(groups, gatedPods), "text/plain; version=0.0.4"};
    }
    return web::Response{404, "there are /mutate, /healthz, /readyz and /metrics\n"};
  }
};

}  // namespace

void serve(const Options& options, const ClusterOptions& cluster, const WebhookOptions& webhook,
           const Log& log, const std::stop_token& stop) {
  if (webhook.listEvery < std::chrono::seconds(1)) throw Error({"--list-every: must be 1s or more"});
  Metrics metrics;
  Settings settings = loadSettings(options);
  settings.isServed = true;
  ClientFactory factory(std::move(settings), "", cluster, listenerFor(log, metrics),
                        Handler::mostLookups + parallelRequests);
  webhook.tenancy.verify(factory.config());
  ServeContext context{webhook, log, metrics, factory.cluster({})};

  for (Informer& informer : context.cache.informers()) {
    informer.start([&](const std::exception& error) { context.onError(error, nullptr); });
  }

  Handler handler(context);
  web::Server server(
      webhook.server, Routes{context, handler, stop},
      [&](const std::string& text, bool isBad) { log({isBad ? Level::error : Level::info, text}); });
  log({Level::info, "listening", {{"address", server.address()}}});
  const std::jthread controller([&](const std::stop_token& halt) {
    // Until the pods are listed, every gang would seem to have none.
    while (!context.cache.hasSynced()) {
      if (!sleepFor(std::chrono::milliseconds(10), halt)) return;
    }
    log({Level::info, "ready"});
    constexpr std::size_t workers = 4;
    context.controller.run(
        workers, halt, [&](const GangKey& key) { return reconcileServedGang(key, context, halt); },
        [&](const GangKey& key, const std::exception& error) { context.onError(error, &key); });
  });
  while (!stop.stop_requested()) sleepFor(std::chrono::hours(1), stop);
  // The API server goes on calling until it has heard that this replica is leaving.
  log({Level::info, "draining"});
  server.shedConnections();
  sleepFor(webhook.drain, {});
  server.finish();
  handler.finish();
  log({Level::info, "stopped"});
}

}  // namespace gangline::webhook
