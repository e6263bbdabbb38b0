#include <algorithm>

#include "commands.hpp"
#include "manifest/text.hpp"
#include "settings/settings.hpp"
#include "terminal.hpp"

namespace gangline::cli {

ExitCode listKinds(const Arguments& arguments) {
  const Settings settings = loadSettings(arguments.options);
  auto kinds = settings.kinds.all();
  std::ranges::sort(kinds, {}, [](const Kind& kind) { return lowerCase(kind.reference()); });
  std::vector<std::vector<std::string>> rows = {{"KIND", "GROUP", "RESOURCE", "SOURCE"}};
  Json list = Json::array();
  for (const Kind& kind : kinds) {
    // An Application is never on a cluster.
    std::string resource = kind.resource.empty() ? lowerCase(kind.name) + "s" : kind.resource;
    if (kind.apiGroup == "gangline.dev") resource.clear();
    const std::string source = kind.source.empty() ? "built in" : kind.source;
    rows.push_back(
        {kind.name, kind.apiGroup.empty() ? "-" : kind.apiGroup, resource.empty() ? "-" : resource, source});
    list.push_back(
        {{"kind", kind.name}, {"apiGroup", kind.apiGroup}, {"resource", resource}, {"source", source}});
  }
  printData(arguments.output == "json" ? jsonText(list) : table(rows));
  return success;
}

}  // namespace gangline::cli
