#include "submit/gang_lookup.hpp"

#include <ranges>

#include <fmt/core.h>

#include "gangline/names.hpp"
#include "manifest/label_selector.hpp"
#include "manifest/text.hpp"
#include "reconcile/marks.hpp"
#include "submit/inventory.hpp"
#include "system/parallel.hpp"

namespace gangline {
namespace {

/// What the cluster has under one name that the user gave.
struct Match {
  ObjectId name;
  ObservedGang namesakes = {};  ///< The workloads of that name, whoever made them.
  std::map<ObjectId, ObservedGang> gangs = {};
  std::string whyNone = {};

  [[nodiscard]] bool admits(const ObjectId& id) const {
    return id.namespaceName == name.namespaceName && id.name == name.name &&
           (name.kind.empty() ||
            (name.kind == id.kind && (name.apiGroup.empty() || name.apiGroup == id.apiGroup)));
  }
  [[nodiscard]] std::string display() const { return name.kind.empty() ? name.name : name.display(); }
};

std::vector<Match> findNamesakes(const std::vector<ObjectId>& names, const ClusterContext& cluster) {
  std::vector<const Kind*> served;
  for (const Kind& kind : cluster.kinds().all()) {
    if (cluster.client.findResource(kind.apiGroup, kind.name)) served.push_back(&kind);
  }
  std::vector<Match> matches(names.size());

  forEachOnThreads(names.size(), parallelRequests, [&](std::size_t i) {
    Match& match = matches[i] = {names[i]};
    ObserveOptions options{.kinds = {}};
    for (const Kind* kind : served) {
      const ObjectId id{kind->apiGroup, kind->name, match.name.namespaceName, match.name.name};
      if (match.admits(id)) options.owners.push_back(id);
    }
    match.namesakes = observe(ApiReader(cluster.client, &MissingRights::ignored()), {match.name}, options);
  });
  return matches;
}

std::string selectorFor(const std::vector<Match>& matches, const std::string& namespaceName) {
  std::set<std::string> labels;
  for (const Match& match : matches) {
    if (match.name.namespaceName != namespaceName) continue;
    labels.insert(asLabelValue(match.name.name));
    for (const auto& [id, workload] : match.namesakes.objects) labels.insert(asLabelValue(stemOf(workload)));
  }
  labels.erase("");
  return selectorForAnyOf(keys::gang, {labels.begin(), labels.end()});
}

/// A workload that is older than the webhook has no mark, but its pods and its group do. Those of an earlier
/// workload of the same name have another owner, or are being deleted.
bool wasServed(const Json& workload, const ObservedGang& gang) {
  return std::ranges::any_of(gang.objects | std::views::values, [&](const Json& object) {
    // A Deployment's pods belong to its ReplicaSets.
    const bool isItsPod = isPod(object) && hasController(object) && !isTerminating(object) &&
                          textAt(*controllerOf(object), {"kind"}) != textAt(workload, {"kind"});
    return !servedRunOf(object).empty() && (isOwnedBy(object, uidOf(workload)) || isItsPod);
  });
}

void fillMatch(Match& match, const Inventory& inventory, const Kinds& kinds) {
  for (const GangKey& key : inventory.keys()) {
    if (match.admits(key.workload) && !match.gangs.contains(key.workload)) {
      match.gangs[key.workload] = inventory.observe({key.workload});
    }
  }
  for (const auto& [id, workload] : match.namesakes.objects) {
    const std::string label = labelOf(workload, keys::gang);
    const bool isMarked = kinds.readerOf(workload) != nullptr &&
                          (hasRecord(workload) || readStamp(workload) || !servingPluginOf(workload).empty());
    if (isPod(workload) && !label.empty() && label != asLabelValue(id.name)) {
      match.whyNone = fmt::format("{} is a pod of the gang {}", id.display(), label);
    } else if (isMarked || (match.gangs.contains(id) && wasServed(workload, match.gangs.at(id)))) {
      ObservedGang& gang = match.gangs.try_emplace(id, ObservedGang{{id}}).first->second;
      gang.add(workload);
      const auto record = legibleRecordOf(workload);
      if (!record || record->isUserGroup || stemOf(workload).empty()) continue;
      gang.objects.merge(
          inventory.observe({{id.apiGroup, id.kind, id.namespaceName, stemOf(workload)}, record->group})
              .objects);
    } else {
      match.whyNone = id.display() + " is not gangline's";
    }
  }
}

/// Throws if the name stands for several gangs, or for one that cannot be seen whole.
void checkMatch(const Match& match, const Kinds& kinds) {
  std::vector<std::string> gangs;
  for (const auto& [id, gang] : match.gangs) {
    const auto isSameKind = [kind = id.kind](const auto& other) { return other.first.kind == kind; };
    gangs.push_back(std::ranges::count_if(match.gangs, isSameKind) > 1 ? id.reference() : id.display());
    if (kinds.named(id.apiGroup, id.kind) == nullptr) {
      throw Error(
          {fmt::format("gangline does not know the kind of {}, whose pods would wait for ever without their "
                       "group; pass the config that declares it",
                       id.reference())});
    }
    if (!match.namesakes.hiddenKinds.contains(id.groupKind())) continue;
    throw ClusterError(
        fmt::format("you may not read {}, whose pods would wait for ever without their group; ask an "
                    "administrator for a Role that allows it",
                    id.display()));
  }
  if (gangs.size() > 1) {
    throw Error({fmt::format("{} names several gangs; say which: {}", match.display(), join(gangs))});
  }
}

std::string absenceOf(const Match& match) {
  std::set<std::string> hidden;
  for (const ObjectId& kind : match.namesakes.hiddenKinds) hidden.insert(kind.kind);
  std::string why = match.whyNone;
  if (why.empty() && !hidden.empty()) {
    why = "you may not read the kinds " + join({hidden.begin(), hidden.end()});
  }
  return fmt::format("no gang {} in the namespace {}{}", match.display(), match.name.namespaceName,
                     why.empty() ? "" : " (" + why + ")");
}

}  // namespace

std::string stemOf(const Json& workload) {
  const std::string_view stem = textAt(workload, {"metadata", "generateName"});
  return std::string(stem.substr(0, stem.find_last_not_of("-.") + 1));
}

void FoundGangs::checkNoneIsMissing() const {
  if (absences.empty()) return;
  throw ClusterError("there is " + join(absences, ", and ") + "; check the name, and -n");
}

FoundGangs findGangs(const std::vector<ObjectId>& names, const ClusterContext& cluster) {
  std::vector<Match> matches = findNamesakes(names, cluster);
  std::map<std::string, Inventory> inventories;
  FoundGangs found;
  for (Match& match : matches) {
    const std::string& home = match.name.namespaceName;
    if (!inventories.contains(home)) inventories.try_emplace(home, cluster, home, selectorFor(matches, home));
    if (inventories.at(home).podsDenied())
      match.namesakes.hiddenKinds.insert({podKind(), {"gangline.dev", "Application", "", ""}});
    fillMatch(match, inventories.at(home), cluster.kinds());
    checkMatch(match, cluster.kinds());
    if (match.gangs.empty()) found.absences.push_back(absenceOf(match));
    for (auto& [id, gang] : match.gangs) found.gangs.push_back(std::move(gang));
  }
  return found;
}

}  // namespace gangline
