#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "pipeline/toolbox.hpp"

namespace gangline {

struct LoadedPlugin {
  Step step;  ///< Keeps the library loaded.
  std::optional<SchedulerTraits> scheduler;
};

/// Loads the file, has it check its options, and makes a step of it.
LoadedPlugin loadPlugin(const std::string& name, const std::filesystem::path& file, const Settings& settings);

}  // namespace gangline
