#include "loader/load_config.hpp"

#include <algorithm>
#include <memory>
#include <mutex>

#include <fmt/core.h>

#include "gang/keys.hpp"
#include "kinds/pod_template.hpp"
#include "loader/plugin.hpp"
#include "loader/plugin_folders.hpp"
#include "manifest/files.hpp"
#include "manifest/text.hpp"
#include "pipeline/queueing.hpp"

namespace gangline {
namespace {

class Schedulers {
 public:
  Schedulers(PluginFolders folders, Settings settings)
      : folders_(std::move(folders)), settings_(std::move(settings)) {}

  const Scheduler& get(const std::string& name) {
    const std::scoped_lock lock(mutex_);
    return load(name);
  }

 private:
  const Scheduler& load(const std::string& name) {
    if (const auto found = loaded_.find(name); found != loaded_.end()) return found->second;
    const auto [queueing, placing] = SchedulerName::of(name);
    // A name with a second `+` is no plugin's.
    const bool isPair = !queueing.empty() && placing.find('+') == npos;
    Scheduler scheduler = isPair ? combine(load(queueing), load(placing))
                                 : loadPlugin(name, folders_.find(name), settings_).calls;
    return loaded_[name] = std::move(scheduler);
  }

  PluginFolders folders_;
  Settings settings_;
  std::mutex mutex_;
  std::map<std::string, Scheduler> loaded_;
};

PodTemplate loadPodTemplate(const PodTemplateFile& file) {
  PodTemplate loaded{file, readPodTemplate(readParsedFile(file.path, file.namedBy).root())};
  for (const auto& annotation : loaded.patch.root()["metadata"]["annotations"].members()) {
    if (annotation.key().starts_with(keys::prefix)) {
      annotation.fail("is read before templates are merged; put it on the workload");
    }
  }
  return loaded;
}

/// Options for a plugin that is not selected go unread, so a slip in its name would go unseen.
void checkPluginKeys(const Settings& settings, const PluginFolders& folders) {
  const auto names = folders.names();
  for (const auto& [name, options] : settings.pluginOptions) {
    if (std::ranges::count(names, name) > 0) continue;
    Origin origin = options.front().value.origin;
    origin.path = origin.path.parent();
    throw origin.error("no such plugin is installed; " + suggest(name, names));
  }
}

}  // namespace

PlannerConfig loadPlannerConfig(Settings settings) {
  PluginFolders folders(settings.pluginDirs);
  PlannerConfig config{.settings = std::move(settings), .marks = folders.marks()};
  const Settings& chosen = config.settings;
  for (const auto& file : chosen.podTemplates) {
    config.podTemplates.push_back(loadPodTemplate(file));
  }
  for (const auto& name : chosen.steps) {
    LoadedPlugin plugin = loadPlugin(name, folders.find(name), chosen);
    if (plugin.isScheduler) {
      throw Error({fmt::format("{0} is a scheduler, not a step; select it with --scheduler {0}", name)});
    }
    config.steps.push_back(std::move(plugin.calls.step));
  }

  const auto schedulers = std::make_shared<Schedulers>(folders, chosen);
  config.scheduler = [schedulers](const std::string& name) -> const Scheduler& {
    return schedulers->get(name);
  };
  const std::string name = chosen.scheduler.resolve();
  if (!name.empty() && name != noScheduler) config.scheduler(SchedulerName::under(chosen, name).toString());
  checkPluginKeys(chosen, folders);
  return config;
}

}  // namespace gangline
