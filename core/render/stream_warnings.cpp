#include "render/stream_warnings.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>

#include "manifest/text.hpp"
#include "render/krm.hpp"

namespace gangline {
namespace {

using Items = std::vector<const Item*>;
using Warnings = std::vector<Diagnostic>;

void warnOfNameClashes(const Items& items, Warnings& warnings) {
  const auto byId = [](const ObjectId* left, const ObjectId* right) { return *left < *right; };
  std::set<const ObjectId*, decltype(byId)> taken;
  for (const Item* item : items) {
    if (!item->isWorkload && item->madeFor.empty()) taken.insert(&item->id);
  }
  for (const Item* item : items) {
    if (item->isWorkload && !item->id.name.empty() && !taken.insert(&item->id).second) {
      warnings.push_back(item->origin.warning(
          "is in the input twice, and a cluster can hold only one; rename or remove one"));
      continue;
    }
    for (const auto& id : item->added) {
      if (taken.insert(&id).second) continue;
      warnings.push_back(item->origin.warning(
          fmt::format("adds {}/{}, and there is another of that name; rename one", id.kind, id.name)));
    }
  }
}

void warnOfPartedGroups(const Items& items, Warnings& warnings) {
  std::map<std::pair<std::string_view, std::string_view>, const Item*> firstIn;
  for (const Item* item : items) {
    if (item->rivalGroup.empty()) continue;
    const Item* first = firstIn.try_emplace({item->id.namespaceName, item->rivalGroup}, item).first->second;
    if (first == item) continue;
    warnings.push_back(item->origin.warning(fmt::format(
        "shared the group {} with {}, and is now a gang apart; an Application can hold both as roles",
        item->rivalGroup, first->origin.object)));
  }
}

/// The first object of each earlier rendering whose workload is not here to be rendered again.
Items earlierOutputIn(const std::vector<Sheet>& sheets) {
  std::set<std::string_view> settled = supersededGroups(sheets);
  Items found;
  for (const auto& sheet : sheets) {
    for (const auto& item : sheet.items) {
      if (!item.madeFor.empty() && settled.insert(item.madeFor).second) found.push_back(&item);
    }
  }
  return found;
}

void warnOfEarlierOutput(const std::vector<Sheet>& sheets, const std::string& scheduler, Warnings& warnings) {
  const std::optional<Json>& list = sheets.front().list;
  const bool isFunction = list && isResourceList(*list);
  for (const Item* item : earlierOutputIn(sheets)) {
    if (isFunction) {
      warnings.push_back(
          item->origin.warning("is gangline's output, in which an overlay's new names and settings are not "
                               "followed; run the function only in the last overlay"));
    } else if (!scheduler.empty() && item->madeUnder != scheduler) {
      warnings.push_back(item->origin.warning(fmt::format(
          "is gangline's output for {}, and stays so; to change that, render what it was made from",
          item->madeUnder)));
    }
  }
}

/// Warns of a role's template that matches no role. Only templates from flags count, because a config serves
/// many inputs.
void warnOfIdleTemplates(const Items& items, const PlannerConfig& config, Warnings& warnings) {
  std::set<std::string> roles;
  for (const Item* item : items) roles.insert(item->roles.begin(), item->roles.end());
  for (const auto& [file, patch] : config.podTemplates) {
    if (!file.fromFlag || file.role.empty() || roles.empty() || roles.contains(file.role)) continue;
    warnings.push_back(file.namedBy.warning(fmt::format("no workload has a role {}; {}", inQuotes(file.role),
                                                        suggest(file.role, {roles.begin(), roles.end()}))));
  }
}

}  // namespace

std::vector<Diagnostic> gatherWarnings(const std::vector<Sheet>& sheets, const PlannerConfig& config) {
  Warnings warnings;
  Items items;
  for (const auto& sheet : sheets) {
    for (const auto& item : sheet.items) {
      items.push_back(&item);
      warnings.insert(warnings.end(), item.warnings.begin(), item.warnings.end());
    }
  }
  warnOfNameClashes(items, warnings);
  warnOfPartedGroups(items, warnings);
  if (std::ranges::any_of(items, [](const Item* item) { return !item->madeFor.empty(); })) {
    warnOfEarlierOutput(sheets, config.settings.scheduler.flag, warnings);
  }
  warnOfIdleTemplates(items, config, warnings);
  if (std::ranges::none_of(items,
                           [](const Item* item) { return item->isWorkload || !item->madeFor.empty(); })) {
    warnings.push_back({"the input has no workload that gangline knows, so nothing was changed"});
  }
  return warnings;
}

}  // namespace gangline
