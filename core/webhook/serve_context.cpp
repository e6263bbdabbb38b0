#include "webhook/serve_context.hpp"

#include "submit/feature_gates.hpp"
#include "submit/preflight.hpp"

namespace gangline::webhook {

Lookups ServeContext::lookups(const Reader& api, const std::stop_token& stop) {
  const Client client = cluster.client.until(stop);
  return {cluster.config,
          options.tenancy,
          api,
          cache.reader(),
          [client](const Intake& intake) { return chooseGroupVersion(intake, client); },
          stop,
          [client](const Plan& plan, const Scheduler* scheduler) {
            tryGroups(plan, scheduler, client);
            tryPodTemplate(plan, scheduler, client);
          }};
}

Applier ServeContext::applierFor(const std::stop_token& stop, Applier::Options how) const {
  return {{cluster.client.until(stop), cluster.config, cluster.reporter}, std::move(how)};
}

void ServeContext::onError(const std::exception& error, const GangKey* key) {
  metrics.add(Metrics::Count::troubles);
  if (key == nullptr) {
    if (throttle.allows(error.what())) log({LogEntry::Level::error, error.what()});
  } else {
    log({LogEntry::Level::error,
         error.what(),
         {{"namespace", key->workload.namespaceName}, {"group", key->group}}});
  }
}

GangCache::Options ServeContext::cacheOptions() {
  std::set<ObjectId> addedKinds;
  for (const auto& marks : cluster.config.marks) {
    if (options.tenancy.offers(marks.plugin, cluster.config) ||
        marks.plugin == cluster.config.settings.queueing.resolve() ||
        std::ranges::count(cluster.config.settings.steps, marks.plugin) > 0) {
      addedKinds.insert(marks.addedKinds.begin(), marks.addedKinds.end());
    }
  }
  const auto onChange = [this](const GangCache::Change& change) {
    // The workload may have shrunk, so its next pod is planned anew.
    if (change.isLoss) patches.forget(change.key);
    if (change.isGated) {
      controller.enqueue(change.key, {}, Priority::high);
    } else {
      controller.enqueue(change.key, settlingTime, change.isInitial ? Priority::low : Priority::normal);
    }
  };
  return {std::move(addedKinds), options.listEvery, onChange};
}

}  // namespace gangline::webhook
