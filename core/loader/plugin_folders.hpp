#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "gangline/plugin_list.hpp"
#include "pipeline/planner_config.hpp"

namespace gangline {

/// From a plugin's NAME.yaml.
SchedulerMarks readMarks(const Field& root, std::string plugin);

/// The plugins in some folders, and what their NAME.yaml files say. It loads no code.
class PluginFolders {
 public:
  explicit PluginFolders(std::vector<std::filesystem::path> folders);

  /// Returns the first plugin file of that name. Throws if there is none, or if the file or its folder is
  /// world-writable.
  [[nodiscard]] const std::filesystem::path& find(const std::string& name) const;

  [[nodiscard]] std::vector<std::string> names() const;
  [[nodiscard]] const PluginList& list() const { return list_; }
  [[nodiscard]] const std::vector<SchedulerMarks>& marks() const { return marks_; }

 private:
  void scan(const std::filesystem::path& folder);
  void addMarks(InstalledPlugin& plugin);

  PluginList list_;
  std::vector<SchedulerMarks> marks_;
};

}  // namespace gangline
