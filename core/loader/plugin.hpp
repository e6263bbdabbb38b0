#pragma once

#include <filesystem>
#include <string>

#include "pipeline/planner_config.hpp"

namespace gangline {

struct LoadedPlugin {
  /// These functions keep the library loaded. Unless `isScheduler`, only `calls.step` is meaningful.
  Scheduler calls;
  bool isScheduler = false;
};

/// Loads the file, and only asks it to describe itself.
std::vector<std::string> featuresOf(const std::string& name, const std::filesystem::path& file);

/// Loads the file, has it check its options, and makes a step of it.
LoadedPlugin loadPlugin(const std::string& name, const std::filesystem::path& file, const Settings& settings);

}  // namespace gangline
