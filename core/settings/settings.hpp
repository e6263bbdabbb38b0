#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "gangline/options.hpp"
#include "kinds/kinds.hpp"
#include "manifest/field.hpp"

namespace gangline {

/// A setting that a workload may also state: the flag is stronger than the workload, and the config weaker.
struct Layered {
  std::string flag;
  std::string config;

  /// The strongest that is not empty.
  [[nodiscard]] std::string resolve(const std::string& workload = "") const {
    if (!flag.empty()) return flag;
    return workload.empty() ? config : workload;
  }
};

struct PodTemplateFile {
  std::string role;  ///< Empty for every role.
  std::filesystem::path path;
  Origin namedBy;
  bool fromFlag = false;
};

/// One value for one of a plugin's options. A later one overrides an earlier one.
struct PluginOption {
  std::string name;
  Parsed value;
  std::filesystem::path folder;  ///< What a path in it is relative to.
  bool isText = false;           ///< Its scalars are text, whatever they look like.
};

struct TopologyLevel {
  std::string name;
  std::string nodeLabel;
  std::optional<int> tier = {};  ///< For a scheduler whose own keys number the levels.
};

/// The config file and the flags, checked and put together.
struct Settings {
  Layered scheduler;
  Layered schedulerName;
  Layered queue;
  Layered priorityClass;
  Layered queueing;
  std::string topologyName;
  std::vector<TopologyLevel> topologyLevels;  ///< Widest first.
  std::string requireTopology;                ///< These two are only flags.
  std::string preferTopology;
  std::string namespaceName;
  std::string runId;
  bool overwrite = false;
  /// The webhook plans, so messages name annotations, since the authors of workloads have no flags.
  bool isServed = false;
  std::vector<std::string> steps;
  std::vector<PodTemplateFile> podTemplates;  ///< In the order in which they are merged.
  std::vector<std::filesystem::path> pluginDirs;
  std::map<std::string, std::vector<PluginOption>> pluginOptions;
  std::vector<Parsed> declaredKinds;  ///< Each layer's `kinds`, until the folders' are known.
  Kinds kinds;
};

/// Settings that come with the input. They beat the config file's, and nothing else.
struct FunctionConfig {
  Parsed settings;
  bool isFlat = false;  ///< Keys and text as `--set` takes them, instead of a config's tree.
};

Settings loadSettings(const Options& options, const FunctionConfig& function = {});

}  // namespace gangline
