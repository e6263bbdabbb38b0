#include "render/deferred.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>

#include "gang/devices.hpp"
#include "kinds/kinds.hpp"
#include "manifest/tree.hpp"
#include "system/parallel.hpp"

namespace gangline {
namespace {

std::string namespaceOf(const Item& item, const std::string& usualNamespace) {
  return item.id.namespaceName.empty() ? usualNamespace : item.id.namespaceName;
}

std::vector<Deferred> joinLoosePods(std::vector<std::vector<Deferred>> bySheet,
                                    const std::string& usualNamespace) {
  std::vector<Deferred> joined;
  std::map<std::pair<std::string, std::string>, std::size_t> gangs;
  for (auto& sheet : bySheet) {
    for (auto& work : sheet) {
      std::size_t index = joined.size();
      // Taking back a record may have taken the namespace, so the item's id does not tell it.
      if (!work.pods.empty()) {
        std::string namespaceName(textAt(work.pods.front().value, {"metadata", "namespace"}));
        if (namespaceName.empty()) namespaceName = usualNamespace;
        index = gangs.try_emplace({std::move(namespaceName), work.sharedName}, index).first->second;
      }
      if (index == joined.size()) {
        joined.push_back(std::move(work));
      } else {
        joined[index].items.push_back(work.items.front());
        joined[index].pods.push_back(std::move(work.pods.front()));
      }
    }
  }
  return joined;
}

void checkLooseGangsAreWhole(std::vector<Deferred>& deferred, const std::vector<Sheet>& sheets,
                             const std::string& usualNamespace) {
  std::set<std::pair<std::string, std::string>> gangs;
  for (const auto& work : deferred) gangs.emplace(work.sharedName, work.intake->workload.gang.namespaceName);
  for (auto& work : deferred) {
    Workload& workload = work.intake->workload;
    if (work.sharedName.empty() || workload.gang.namespaceName.empty() ||
        !gangs.contains({work.sharedName, ""})) {
      continue;
    }
    workload.warn(fmt::format("other pods of {} name no namespace, so they are a gang apart; pass -n",
                              work.sharedName));
  }
  for (const auto& sheet : sheets) {
    for (const auto& item : sheet.items) {
      if (item.leftOutOf.empty() || !gangs.contains({item.leftOutOf, namespaceOf(item, usualNamespace)})) {
        continue;
      }
      throw item.origin.error(
          fmt::format("--selector matches other pods of the gang {}, but not this one; match all or none",
                      item.leftOutOf));
    }
  }
}

ObjectId userGroupOf(const Intake& intake) {
  const SchedulerTraits& traits = intake.scheduler->traits;
  return {traits.groupApiGroup, traits.groupKind, intake.workload.gang.namespaceName, intake.userGroup};
}

void introduceNeighbours(std::vector<Deferred>& deferred, const std::vector<Sheet>& sheets,
                         const std::string& usualNamespace) {
  struct Group {
    int members = 0;
    const Item* item = nullptr;
  };
  std::map<ObjectId, Group> groups;
  std::map<ObjectId, int> namesakes;
  for (auto& work : deferred) {
    const Gang& gang = work.intake->workload.gang;
    if (work.intake->workload.naming == Workload::Naming::generated) {
      work.neighbours.ordinal = namesakes[{gang.apiVersion, gang.kind, gang.namespaceName, gang.name}]++;
    }
    if (!work.intake->userGroup.empty()) groups[userGroupOf(*work.intake)].members += gang.members();
  }
  if (groups.empty()) return;

  for (const auto& sheet : sheets) {
    for (const auto& item : sheet.items) {
      const auto found =
          groups.find({item.id.apiGroup, item.id.kind, namespaceOf(item, usualNamespace), item.id.name});
      if (found != groups.end()) found->second.item = &item;
    }
  }
  for (auto& work : deferred) {
    if (work.intake->userGroup.empty()) continue;
    const Group& group = groups[userGroupOf(*work.intake)];
    Workload& workload = work.intake->workload;
    work.neighbours.userGroup.otherMembers = group.members - workload.gang.members();
    if (group.item == nullptr) continue;
    work.neighbours.userGroup.object = group.item->object.unpack();
    work.items.front()->needs = group.item;
    if (group.item->id.namespaceName != workload.gang.namespaceName) {
      workload.warn(
          fmt::format("its {} names no namespace, and gangline does not change it; give kubectl the same -n",
                      group.item->origin.object));
    }
  }
}

void introduceClaims(std::vector<Deferred>& deferred, const std::vector<Sheet>& sheets,
                     const std::string& usualNamespace) {
  const auto claims = std::make_shared<std::map<ObjectId, Json>>();
  for (const auto& sheet : sheets) {
    for (const auto& item : sheet.items) {
      if (!isClaimOrTemplate(item.id)) continue;
      (*claims)[{item.id.apiGroup, item.id.kind, namespaceOf(item, usualNamespace), item.id.name}] =
          item.object.unpack();
    }
  }
  for (auto& work : deferred) work.neighbours.claims = claims;
}

/// An object that names no namespace may end up in any.
Kinds::Lookup lookupIn(const std::vector<Sheet>& sheets) {
  std::map<ObjectId, const Item*> items;
  for (const auto& sheet : sheets) {
    for (const auto& item : sheet.items) {
      if (!item.isWorkload) items[item.id] = &item;
    }
  }
  return [items = std::move(items)](const ObjectId& id) {
    auto found = items.find(id);
    if (found == items.end()) found = items.lower_bound({id.apiGroup, id.kind, "", id.name});
    for (; found != items.end() && found->first.kind == id.kind; ++found) {
      const ObjectId& given = found->first;
      const bool isThere = given.namespaceName.empty() || id.namespaceName.empty() || given == id;
      if (given.reference() == id.reference() && isThere) return found->second->object.unpack();
    }
    return Json();
  };
}

}  // namespace

std::vector<Deferred> relate(std::vector<std::vector<Deferred>> bySheet, const std::vector<Sheet>& sheets,
                             const PlannerConfig& config) {
  const std::string& usualNamespace = config.settings.namespaceName;
  std::vector<Deferred> deferred = joinLoosePods(std::move(bySheet), usualNamespace);
  Kinds kinds = config.settings.kinds;
  if (std::ranges::any_of(deferred, [](const Deferred& work) { return work.unread.has_value(); })) {
    kinds.addLookup(lookupIn(sheets));
  }
  forEachInParallel(deferred.size(), [&](std::size_t i) {
    Deferred& work = deferred[i];
    if (work.intake) return;
    work.intake =
        std::make_unique<Intake>(admit(work.unread ? kinds.read(std::move(*work.unread))
                                                   : readLoosePods(std::move(work.pods), work.sharedName),
                                       config));
  });
  checkLooseGangsAreWhole(deferred, sheets, usualNamespace);
  introduceNeighbours(deferred, sheets, usualNamespace);
  introduceClaims(deferred, sheets, usualNamespace);
  return deferred;
}

}  // namespace gangline
