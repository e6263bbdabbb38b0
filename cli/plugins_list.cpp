#include "commands.hpp"
#include "gangline/json.hpp"
#include "gangline/plugin_list.hpp"
#include "manifest/text.hpp"
#include "terminal.hpp"

namespace gangline::cli {
namespace {

std::string asText(const PluginList& list) {
  std::vector<std::vector<std::string>> rows = {{"NAME", "FILE", "FEATURES", "DESCRIPTION"}};
  for (const auto& plugin : list.plugins) {
    std::string note = plugin.shadowed ? "(shadowed by the one above)" : plugin.description;
    if (!plugin.refusal.empty()) note += (note.empty() ? "(refused: " : " (refused: ") + plugin.refusal + ")";
    rows.push_back(
        {plugin.name, plugin.file, plugin.features.empty() ? "-" : join(plugin.features, ","), note});
  }
  return table(rows);
}

std::string asJson(const PluginList& list) {
  Json plugins = Json::array();
  for (const auto& plugin : list.plugins) {
    plugins.push_back({{"name", plugin.name},
                       {"file", plugin.file.string()},
                       {"description", plugin.description},
                       {"features", plugin.features},
                       {"shadowed", plugin.shadowed},
                       {"refusal", plugin.refusal}});
  }
  return jsonText(plugins);
}

}  // namespace

ExitCode listPlugins(const Arguments& arguments) {
  PluginList list = gangline::listPlugins(arguments.options);
  addFeatures(list);
  std::vector<Diagnostic> warnings;
  if (list.plugins.empty()) {
    warnings.push_back({"no plugins in: " + join({list.folders.begin(), list.folders.end()})});
  }
  return conclude(arguments.output == "json" ? asJson(list) : asText(list), warnings, arguments);
}

}  // namespace gangline::cli
