#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace gangline {

/// What the command's flags say. docs/configuration.md describes each; empty means not given.
struct Options {
  std::filesystem::path config;
  std::string scheduler;
  std::string queue;
  std::string priorityClass;
  std::string namespaceName;
  std::string runId;
  std::string selector;
  bool overwrite = false;
  std::vector<std::string> steps;
  std::vector<std::string> podTemplates;  ///< `[ROLE=]FILE`
  std::vector<std::string> set;           ///< `KEY=VALUE`

  std::vector<std::filesystem::path> pluginDirs;          ///< Searched before the config's.
  std::vector<std::filesystem::path> fallbackPluginDirs;  ///< Searched after the config's.

  std::string queueing = {};
  std::string requireTopology = {};  ///< `[ROLE[/N]=]LEVEL,...`
  std::string preferTopology = {};
};

/// Adds the config file and the plugin folders that the environment, the user and the system supply.
/// The library ignores these sources unless you call this function.
Options withEnvironment(Options options);

}  // namespace gangline
