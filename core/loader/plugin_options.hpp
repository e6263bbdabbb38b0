#pragma once

#include <map>
#include <string>
#include <vector>

#include "loader/protocol.hpp"
#include "settings/settings.hpp"

namespace gangline {

struct ResolvedOptions {
  Json values = Json::object();
  std::map<std::string, Origin> origins;
};

/// Checks what the user gave against what the plugin declares, and reads the files that it names.
ResolvedOptions resolveOptions(const std::vector<PluginOption>& given,
                               const std::vector<OptionSpec>& declared);

}  // namespace gangline
