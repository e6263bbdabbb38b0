#include "webhook/tenancy.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "gang/keys.hpp"
#include "manifest/text.hpp"
#include "pipeline/holders.hpp"
#include "pipeline/planner_config.hpp"
#include "pipeline/queueing.hpp"

namespace gangline::webhook {
namespace {

std::string withoutPrefix(std::string_view key) { return std::string(key.substr(keys::prefix.size())); }

void checkChoiceOfPlugin(const Tenancy& tenancy, const Field& annotation, const PlannerConfig& config) {
  if (annotation.text().empty() || tenancy.offers(annotation.text(), config)) return;
  std::vector<std::string> offered = tenancy.schedulers;
  if (std::string usual = config.settings.scheduler.resolve(); !usual.empty()) offered.push_back(usual);
  annotation.fail(fmt::format("the administrator does not offer the plugin {}; {}",
                              inQuotes(annotation.text()), suggest(annotation.text(), offered)));
}

}  // namespace

std::vector<std::string> tenantAnnotations() {
  std::vector<std::string> names;
  for (const auto key :
       {keys::scheduler, keys::queue, keys::priorityClass, keys::minAvailable, keys::requireTopology,
        keys::preferTopology, keys::skip, keys::workers, keys::workerSize}) {
    names.push_back(withoutPrefix(key));
  }
  return names;
}

void Tenancy::verify(const PlannerConfig& config) const {
  for (const auto& name : annotations) {
    if (std::ranges::count(tenantAnnotations(), name) > 0) continue;
    throw Origin::named("--tenant-annotations")
        .error(
            fmt::format("there is no annotation {}; {}", inQuotes(name), suggest(name, tenantAnnotations())));
  }
  if (schedulers.empty() && config.settings.scheduler.resolve().empty()) {
    throw Error({"no scheduler is selected; pass --scheduler, or set `scheduler` in the config"});
  }
  for (const auto& name : schedulers) {
    if (name != noScheduler) config.scheduler(SchedulerName::under(config.settings, name).toString());
  }
}

bool Tenancy::allows(std::string_view key) const {
  return std::ranges::count(annotations, withoutPrefix(key)) > 0;
}

bool Tenancy::offers(const std::string& plugin, const PlannerConfig& config) const {
  const auto isOffered = [&](const std::string& one) {
    return one == config.settings.scheduler.resolve() || std::ranges::count(schedulers, one) > 0;
  };
  const auto [queueing, placing] = SchedulerName::of(plugin);
  return isOffered(placing) &&
         (queueing.empty() || queueing == config.settings.queueing.resolve() || isOffered(queueing));
}

void Tenancy::check(Workload& workload, const PlannerConfig& config) const {
  const std::vector<std::string> known = tenantAnnotations();
  forEachHolder(workload, [&](const Holder& holder) {
    for (const auto& annotation : holder.root()["metadata"]["annotations"].members()) {
      const std::string& key = annotation.key();
      if (!key.starts_with(keys::prefix) || std::ranges::count(known, withoutPrefix(key)) == 0) continue;
      if (!allows(key)) annotation.fail("the administrator does not let workloads use this; remove it");
      if (key == keys::scheduler) checkChoiceOfPlugin(*this, annotation, config);
    }
  });
}

PlannerConfig Tenancy::configFor(const Json& namespaceObject, const PlannerConfig& config) const {
  PlannerConfig own = config;
  Settings& settings = own.settings;
  const std::array<std::pair<std::string_view, Layered*>, 3> defaults = {
      {{keys::scheduler, &settings.scheduler},
       {keys::queue, &settings.queue},
       {keys::priorityClass, &settings.priorityClass}}};

  // The webhook's flags are only defaults, which a tenant may override.
  for (const auto& [key, setting] : defaults) *setting = {.flag = "", .config = setting->resolve()};
  settings.schedulerName = {.flag = "", .config = settings.schedulerName.resolve()};

  const Origin origin{
      .document = {}, .object = ObjectId::of(namespaceObject).display(), .isConfidential = true};
  for (const auto& annotation : Field(namespaceObject, origin)["metadata"]["annotations"].members()) {
    if (!annotation.key().starts_with(keys::prefix) || annotation.text().empty()) continue;
    const auto* known = std::ranges::find(defaults, annotation.key(), &decltype(defaults)::value_type::first);
    if (known == defaults.end()) {
      annotation.fail(fmt::format("a namespace takes only {}, {} and {}; remove it", keys::scheduler,
                                  keys::queue, keys::priorityClass));
    }
    if (known->first == keys::scheduler) checkChoiceOfPlugin(*this, annotation, config);
    known->second->config = annotation.text();
  }
  const std::string usual = config.settings.scheduler.resolve();
  if (!usual.empty() && settings.scheduler.config != usual) settings.schedulerName = {};

  // A setting that tenants may not choose becomes a flag. Otherwise a workload could set it with the
  // scheduler's own key.
  for (const auto& [key, setting] : defaults) {
    if (!allows(key)) setting->flag = setting->config;
  }
  return own;
}

}  // namespace gangline::webhook
