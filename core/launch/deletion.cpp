#include "launch/deletion.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "gang/keys.hpp"
#include "gangline/names.hpp"
#include "kinds/kinds.hpp"
#include "launch/garbage.hpp"
#include "launch/live.hpp"
#include "launch/stamp.hpp"
#include "launch/teardown.hpp"
#include "manifest/objects.hpp"
#include "manifest/text.hpp"
#include "pipeline/intake.hpp"

namespace gangline {
namespace {

/// What the cluster has under one name.
struct Claim {
  std::map<ObjectId, std::vector<Json>> gangs;
  std::set<std::string> hiddenKinds;
  std::string stranger;  ///< Why a workload of that name is not among them.
};

bool admitsKind(const ObjectId& wanted, std::string_view apiGroup, std::string_view kind) {
  return wanted.kind.empty() || (wanted.kind == kind && wanted.apiGroup == apiGroup);
}

Claim findWorkloads(const ObjectId& wanted, const Client& client) {
  Claim claim;
  MissingRights hidden;
  for (const Kind& kind : knownKinds()) {
    if (!admitsKind(wanted, kind.apiGroup, kind.name)) continue;
    const ObjectId id{std::string(kind.apiGroup), std::string(kind.name), wanted.namespaceName, wanted.name};
    std::optional<Json> object;
    if (!hidden.attempt([&] { object = client.get(id); })) claim.hiddenKinds.insert(id.kind);
    if (!object) continue;
    const std::string_view gang = textAt(*object, FieldPath::label(keys::gang));
    if (isPod(*object) && !gang.empty() && gang != asLabelValue(wanted.name)) {
      claim.stranger = fmt::format("{} is a pod of the gang {}", id.display(), gang);
    } else if (findKind(*object) == nullptr || (!hasRecord(*object) && !readStamp(*object))) {
      claim.stranger = id.display() + " is not gangline's";
    } else {
      claim.gangs[id].push_back(std::move(*object));
    }
  }
  return claim;
}

/// What was rendered from a `generateName` is labelled with that, not with the name that it got.
std::string selectorFor(const std::vector<ObjectId>& wanted, const std::vector<Claim>& claims,
                        const std::string& namespaceName) {
  std::set<std::string> names;
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    if (wanted[i].namespaceName != namespaceName) continue;
    names.insert(asLabelValue(wanted[i].name));
    for (const auto& [id, objects] : claims[i].gangs) {
      const std::string_view stem = textAt(objects.front(), {"metadata", "generateName"});
      if (!stem.empty()) names.insert(asLabelValue(stem.substr(0, stem.find_last_not_of("-.") + 1)));
    }
  }
  constexpr std::size_t mostInUrl = 50;
  return names.size() > mostInUrl
             ? std::string(keys::gang)
             : fmt::format("{} in ({})", keys::gang, join({names.begin(), names.end()}, ","));
}

void addHoldings(Claim& claim, const ObjectId& wanted, const std::vector<Holding>& holdings) {
  std::map<std::string, ObjectId> byGroup;
  for (const auto& [id, objects] : claim.gangs) {
    if (const auto record = legibleRecordOf(objects.front()); record && !record->isUserGroup)
      byGroup[record->group] = id;
  }
  for (const auto& [workload, group, objects] : holdings) {
    const auto owner = byGroup.find(group);
    const bool isNamed = workload.name == wanted.name && admitsKind(wanted, workload.apiGroup, workload.kind);
    if (owner == byGroup.end() && !isNamed) continue;
    std::vector<Json>& gang = claim.gangs[owner != byGroup.end() ? owner->second : workload];
    gang.insert(gang.end(), objects.begin(), objects.end());
  }
}

/// Every workload that is created from one rendering names the same group.
void spareSharedGroups(std::vector<Json>& objects, const ObjectId& gang, const Site& site) {
  std::set<std::string> rendered;
  std::set<std::string_view> uids;
  for (const auto& object : objects) {
    uids.insert(uidOf(object));
    const auto record = legibleRecordOf(object);
    if (record && !record->createdBy.empty() && !record->isUserGroup && !readStamp(object))
      rendered.insert(record->group);
  }
  if (rendered.empty()) return;
  MissingRights rights;
  const Usage usage = findUsage(site.client, gang.namespaceName, rendered, rights, [&](const Json& object) {
    return uids.contains(uidOf(object)) || hasController(object);
  });
  std::erase_if(objects, [&](const Json& object) {
    const auto record = legibleRecordOf(object);
    if (!record || record->createdBy.empty() || isPod(object) || !usage.needed.contains(record->group))
      return false;
    site.reporter.warn(
        {ObjectId::of(object).display() + " stays, since another workload still names its group"});
    return true;
  });
}

/// Throws unless the name stands for exactly one gang, or for none and that is allowed.
void checkClaim(const Claim& claim, const ObjectId& wanted, bool mayBeAbsent) {
  const std::string name = wanted.kind.empty() ? wanted.name : wanted.display();
  std::vector<std::string> gangs;
  for (const auto& [id, objects] : claim.gangs) {
    gangs.push_back(id.display());
    if (!claim.hiddenKinds.contains(id.kind)) continue;
    throw Error({fmt::format("you may not get {}, whose pods would wait for ever without their group; ask an "
                             "administrator for a Role that allows it",
                             id.display())},
                Error::Cause::cluster);
  }
  if (gangs.size() > 1)
    throw Error({fmt::format("{} names several gangs; say which: {}", name, join(gangs))});
  if (!gangs.empty() || mayBeAbsent) return;
  std::string remedy = claim.stranger.empty() ? "check the name, and -n" : claim.stranger;
  if (claim.stranger.empty() && !claim.hiddenKinds.empty()) {
    remedy +=
        ", and note that you may not get a " + join({claim.hiddenKinds.begin(), claim.hiddenKinds.end()});
  }
  throw Error(
      {fmt::format("there is no gang {} in the namespace {}; {}", name, wanted.namespaceName, remedy)},
      Error::Cause::cluster);
}

/// A controller's pods go only after it.
std::vector<Json> podsOfController(const ObjectId& gang, const std::vector<Json>& objects,
                                   const Client& client) {
  std::vector<Json> pods;
  const auto record = objects.empty() ? std::nullopt : legibleRecordOf(objects.front());
  const auto resource = client.findResource("", "Pod");
  if (!record || !resource) return pods;
  const auto selector = fmt::format("{}={},{}={}", keys::gang, asLabelValue(gang.name), keys::group,
                                    asLabelValue(record->group));
  client.list({*resource, gang.namespaceName, selector}, [&](Json pod) { pods.push_back(std::move(pod)); });
  return pods;
}

}  // namespace

ObjectId readGangName(const std::string& text, const std::string& namespaceName) {
  ObjectId id = ObjectId::fromReference(text, namespaceName);
  if (id.name.empty() || (!isDnsSubdomain(id.name) && !isLabelValue(id.name))) {
    throw Error({fmt::format("{} is not the name of a gang; write NAME or KIND/NAME", inQuotes(text))});
  }
  if (id.kind.empty()) return id;
  std::vector<std::string> names;
  const std::string given = lowerCase(id.kind);
  for (const Kind& kind : knownKinds()) {
    const std::string& name = names.emplace_back(lowerCase(std::string(kind.name)));
    if ((given == name || given == name + "s") && (id.apiGroup.empty() || id.apiGroup == kind.apiGroup)) {
      return {std::string(kind.apiGroup), std::string(kind.name), namespaceName, id.name};
    }
  }
  throw Error({fmt::format("{} is not a kind of workload; {}", inQuotes(id.kind), suggest(given, names))});
}

std::vector<ObjectId> gangsDescribedBy(std::vector<Source> sources, const LabelSelector& selector,
                                       const std::string& usualNamespace, const Site& site) {
  std::vector<ObjectId> gangs;
  const auto consider = [&](const Parsed& object) {
    ObjectId id = ObjectId::of(object.value);
    if (readDnsLabel(object.root()["metadata"]["namespace"]).empty()) id.namespaceName = usualNamespace;
    const Kind* kind = findKind(object.value);
    if (const auto record = readRecord(object.root()); record && !record->createdBy.empty()) {
      id = ObjectId::fromReference(record->workload, id.namespaceName);
    } else if (kind == nullptr || asksToBeSkipped(object.root())) {
      site.reporter.warn(
          object.origin.warning("is part of no gang, so it stays; `kubectl delete` removes it"));
      return;
    } else if (const std::string shared = kind->mayBeLoose ? sharedGangName(object.root(), site.toolbox) : "";
               !shared.empty()) {
      id.name = shared;
    }
    if (id.name.empty())
      throw object.origin.error("has only a generateName; delete it by the name that it got");
    if (std::ranges::count(gangs, id) == 0) gangs.push_back(std::move(id));
  };
  for (auto& source : sources) {
    for (const auto& document : splitDocuments(std::move(source))) {
      for (const auto& object : readObjects(document).objects) {
        if (selector.matches(object.value)) consider(object);
      }
    }
  }
  if (gangs.empty()) throw Error({"the input has no workload; `kubectl delete` takes other manifests"});
  return gangs;
}

bool deleteGangs(const std::vector<ObjectId>& gangs, const DeleteOptions& options, const Site& site) {
  std::vector<Claim> claims;
  claims.reserve(gangs.size());
  for (const auto& gang : gangs) claims.push_back(findWorkloads(gang, site.client));
  std::map<std::string, std::vector<Holding>> holdings;
  for (std::size_t i = 0; i < gangs.size(); ++i) {
    const std::string& home = gangs[i].namespaceName;
    if (!holdings.contains(home))
      holdings[home] = holdingsIn(takeInventory(site, home, selectorFor(gangs, claims, home)));
    addHoldings(claims[i], gangs[i], holdings[home]);
    checkClaim(claims[i], gangs[i], true);
  }

  std::vector<Json> lingering;
  for (auto& claim : claims) {
    for (auto& [id, objects] : claim.gangs) {
      spareSharedGroups(objects, id, site);
      if (options.wait)
        std::ranges::move(podsOfController(id, objects, site.client), std::back_inserter(lingering));
      std::ranges::move(tearDown(objects, site, id.display()), std::back_inserter(lingering));
    }
  }
  // As in kubectl, a name that is not found does not save the others.
  for (std::size_t i = 0; i < gangs.size(); ++i) checkClaim(claims[i], gangs[i], options.ignoreNotFound);
  const Deadline deadline = deadlineIn(options.timeout);
  return !options.wait || site.dryRun || std::ranges::all_of(lingering, [&](const Json& object) {
    return awaitGone(site.client, object, deadline);
  });
}

}  // namespace gangline
