#pragma once

#include <filesystem>
#include <memory>

#include "gangline/plugin.h"

namespace gangline {

/// Loads a plugin's file, which stays loaded while the pointer lives. Throws Error if the file is not a
/// plugin that this gangline can use.
std::shared_ptr<const gangline_plugin> openPlugin(const std::filesystem::path& file);

}  // namespace gangline
