#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "gangline/options.hpp"

namespace gangline {

struct InstalledPlugin {
  std::string name;
  std::filesystem::path file;
  std::string description = {};            ///< From the NAME.yaml beside it.
  bool shadowed = false;                   ///< An earlier folder has a plugin of the same name.
  std::string refusal = {};                ///< Why gangline would refuse to load it; empty otherwise.
  std::vector<std::string> features = {};  ///< Empty until `addFeatures`.
};

struct PluginList {
  std::vector<std::filesystem::path> folders;  ///< In the order searched.
  std::vector<InstalledPlugin> plugins;
};

/// Looks in the plugin folders without loading anything.
PluginList listPlugins(const Options& options);

/// Loads each plugin that could be selected, and asks what it understands.
void addFeatures(PluginList& list);

}  // namespace gangline
