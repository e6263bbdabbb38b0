

#include "gangline/options.hpp"
#include "manifest/text.hpp"
#include "system/variables.hpp"

namespace gangline {
namespace {

namespace fs = std::filesystem;

/// gangline's folder under an XDG base. Never a relative one: configs and plugins run code, so the
/// current folder must not be able to supply them.
fs::path userFolder(const char* xdgVariable, const char* underHome) {
  for (const fs::path& base :
       {fs::path(environmentVariable(xdgVariable)), fs::path(environmentVariable("HOME")) / underHome}) {
    if (base.is_absolute()) return base / "gangline";
  }
  return {};
}

fs::path findConfig() {
  if (std::string named = environmentVariable("GANGLINE_CONFIG"); !named.empty()) return named;
  for (const fs::path& folder : {userFolder("XDG_CONFIG_HOME", ".config"), fs::path("/etc/gangline")}) {
    std::error_code unreadable;
    if (!folder.empty() && fs::exists(folder / "config.yaml", unreadable)) return folder / "config.yaml";
  }
  return {};
}

}  // namespace

Options withEnvironment(Options options) {
  if (options.config.empty()) options.config = findConfig();
  for (const auto& folder : split(environmentVariable("GANGLINE_PLUGIN_PATH"), ':')) {
    if (!folder.empty()) options.pluginDirs.emplace_back(folder);
  }
  if (const fs::path data = userFolder("XDG_DATA_HOME", ".local/share"); !data.empty()) {
    options.fallbackPluginDirs.insert(options.fallbackPluginDirs.begin(), data / "plugins");
  }
  return options;
}

}  // namespace gangline
