#include "render/stream_warnings.hpp"

#include <algorithm>
#include <iterator>
#include <set>

#include <fmt/core.h>

#include "manifest/text.hpp"

namespace gangline {

std::vector<Diagnostic> gatherWarnings(std::vector<Sheet>& sheets, const Toolbox& toolbox) {
  std::vector<Diagnostic> warnings;
  std::set<ObjectId> workloads;
  std::set<std::string> roles;
  std::set<std::string> groups;
  std::vector<const Item*> made;
  for (auto& sheet : sheets) {
    for (auto& item : sheet.items) {
      std::ranges::move(std::exchange(item.warnings, {}), std::back_inserter(warnings));
      roles.insert(item.roles.begin(), item.roles.end());
      groups.insert(item.supersedes.begin(), item.supersedes.end());
      if (!item.madeFor.empty()) made.push_back(&item);
      if (item.isWorkload && !workloads.insert(item.id).second && !item.id.name.empty()) {
        warnings.push_back(item.origin.warning(
            "is in the input twice, and a cluster can hold only one; rename or remove one"));
      }
    }
  }

  const std::string& scheduler = toolbox.settings.scheduler.flag;
  for (const Item* item : made) {
    if (scheduler.empty() || item->madeUnder == scheduler || !groups.insert(item->madeFor).second) continue;
    warnings.push_back(item->origin.warning(
        fmt::format("is gangline's output for {}, and stays so; to change that, render what it was made from",
                    item->madeUnder)));
  }
  if (workloads.empty() && made.empty())
    warnings.push_back({"the input has no workload that gangline knows, so nothing was changed"});

  // A config serves many inputs, but a flag is meant for this one.
  for (const auto& [file, patch] : toolbox.podTemplates) {
    if (!file.fromFlag || file.role.empty() || roles.empty() || roles.contains(file.role)) continue;
    warnings.push_back(file.namedBy.warning(fmt::format("no workload has a role {}; {}", inQuotes(file.role),
                                                        suggest(file.role, {roles.begin(), roles.end()}))));
  }
  return warnings;
}

}  // namespace gangline
