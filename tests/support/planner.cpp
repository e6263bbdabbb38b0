#include "support/planner.hpp"

#include "loader/load_config.hpp"
#include "support/gangline.hpp"

namespace gangline::test {

const PlannerConfig& plannerConfig(const std::string& scheduler) {
  static std::map<std::string, PlannerConfig> configs;
  if (!configs.contains(scheduler)) {
    Options options;
    options.scheduler = scheduler;
    options.queue = "team";
    options.pluginDirs = {buildPath("plugins")};
    Settings settings = loadSettings(options);
    settings.isServed = true;
    configs.emplace(scheduler, loadPlannerConfig(std::move(settings)));
  }
  return configs.at(scheduler);
}

}  // namespace gangline::test
