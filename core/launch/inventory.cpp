#include "launch/inventory.hpp"

#include <algorithm>

#include "kinds/kinds.hpp"
#include "launch/live.hpp"
#include "system/parallel.hpp"

namespace gangline {
namespace {

/// Those that gangline itself adds, or that an installed plugin says it does.
bool mattersForGangs(const Resource& resource, const Toolbox& toolbox) {
  const std::string group(apiGroupOf(resource.apiVersion));
  const std::string kind = group.empty() ? resource.kind : resource.kind + "." + group;
  return kind == "Pod" || kind == "ConfigMap" ||
         std::ranges::any_of(toolbox.marks, [&](const SchedulerMarks& marks) {
           return std::ranges::count(marks.addedKinds, kind) > 0;
         });
}

Json slimmed(Json object) {
  erase(object, FieldPath{"metadata", "managedFields"});
  if (!isPod(object)) return object;
  object["spec"] = {{"nodeName", textAt(object, {"spec", "nodeName"})}};
  object["status"] = {{"phase", textAt(object, {"status", "phase"})}};
  return object;
}

void collectMentions(const Json& value, const std::set<std::string>& groups,
                     std::set<std::string>& mentions) {
  if (value.is_string() && groups.contains(value.get_ref<const std::string&>()))
    mentions.insert(value.get<std::string>());
  if (!value.is_structured()) return;
  for (const auto& part : value) collectMentions(part, groups, mentions);
}

}  // namespace

std::vector<Json> takeInventory(const Site& site, const std::string& namespaceName,
                                const std::string& labels) {
  std::vector<Resource> resources = site.client.allResources();
  std::erase_if(resources, [](const Resource& resource) {
    return !resource.namespaced || !resource.isStored || resource.kind == "Event";
  });
  std::vector<std::vector<Json>> found(resources.size());
  MissingRights important;
  MissingRights unimportant;
  forEachOnThreads(resources.size(), parallelRequests, [&](std::size_t i) {
    const bool matters = mattersForGangs(resources[i], site.toolbox);
    try {
      (matters ? important : unimportant).attempt([&] {
        site.client.list({resources[i], namespaceName, labels},
                         [&](Json object) { found[i].push_back(slimmed(std::move(object))); });
      });
    } catch (const ApiError& error) {
      // Someone else's broken conversion webhook must not keep capacity from being released.
      if (matters || error.httpStatus() == 0 || error.reason() == ApiError::Reason::unauthenticated) throw;
      site.reporter.warn(error.diagnostic());
    }
  });
  if (const auto warning = important.warning("objects may have been missed")) site.reporter.warn(*warning);
  std::vector<Json> objects;
  for (auto& ofKind : found) std::ranges::move(ofKind, std::back_inserter(objects));
  return objects;
}

void Usage::note(const Json& object, const std::set<std::string>& groups) {
  std::set<std::string> mentions;
  collectMentions(object, groups, mentions);
  if (const auto record = legibleRecordOf(object); record && groups.contains(record->group))
    mentions.insert(record->group);
  named.insert(mentions.begin(), mentions.end());
  if (!hasEnded(object) && !isTerminating(object)) needed.merge(mentions);
}

Usage findUsage(const Client& client, const std::string& namespaceName, const std::set<std::string>& groups,
                MissingRights& rights, const std::function<bool(const Json&)>& isExempt) {
  Usage usage;
  const auto note = [&](const Json& object) {
    // A Deployment's old ReplicaSets are history. If one has pods, they speak for it.
    const bool speaks = isPod(object) || findKind(object) != nullptr;
    if (speaks && !(isExempt && isExempt(object))) usage.note(object, groups);
  };
  for (const Kind& kind : knownKinds()) {
    const auto resource = client.findResource(std::string(kind.apiGroup), kind.name);
    if (resource && !rights.attempt([&] { client.list({*resource, namespaceName}, note); }))
      usage.hiddenKinds.emplace(kind.name);
  }
  return usage;
}

}  // namespace gangline
