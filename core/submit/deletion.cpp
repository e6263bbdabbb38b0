#include "submit/deletion.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "gang/keys.hpp"
#include "gangline/names.hpp"
#include "kinds/kinds.hpp"
#include "kube/follow.hpp"
#include "manifest/text.hpp"
#include "reconcile/application_record.hpp"
#include "reconcile/marks.hpp"
#include "reconcile/stamp.hpp"
#include "submit/inventory.hpp"
#include "submit/teardown.hpp"
#include "submit/usage.hpp"
#include "system/parallel.hpp"

namespace gangline {
namespace {

/// What the cluster has under one name.
struct Claim {
  std::map<ObjectId, std::vector<Json>> gangs;
  std::set<std::string> hiddenKinds;
  std::string stranger;  ///< Why a workload of that name is not among them.
  /// Workloads of that name with no sign of gangline's. Their pods may have been served.
  std::map<ObjectId, Json> unmarked;
};

bool admitsKind(const ObjectId& wanted, std::string_view apiGroup, std::string_view kind) {
  return wanted.kind.empty() || (wanted.kind == kind && wanted.apiGroup == apiGroup);
}

bool isMarked(const Json& workload) {
  return hasRecord(workload) || readStamp(workload) || !servingPluginOf(workload).empty();
}

/// And not for an earlier workload of that name, whose objects have another owner or are on their way out.
bool wereServedFor(const std::vector<Json>& objects, const Json& workload) {
  return std::ranges::any_of(objects, [&](const Json& object) {
    // A Deployment's pods are its ReplicaSets'.
    const bool isItsPod = isPod(object) && hasController(object) && !isTerminating(object) &&
                          textAt(*controllerOf(object), {"kind"}) != textAt(workload, {"kind"});
    return find(object, FieldPath::label(keys::served)) != nullptr &&
           (isOwnedBy(object, uidOf(workload)) || isItsPod);
  });
}

Claim findWorkloads(const ObjectId& wanted, const std::vector<Resource>& served,
                    const ClusterContext& cluster) {
  Claim claim;
  MissingRights hidden;
  for (const Resource& resource : served) {
    const ObjectId id{std::string(apiGroupOf(resource.apiVersion)), resource.kind, wanted.namespaceName,
                      wanted.name};
    if (!admitsKind(wanted, id.apiGroup, id.kind)) continue;
    std::optional<Json> object;
    if (!hidden.attempt([&] { object = cluster.client.get(id); })) claim.hiddenKinds.insert(id.kind);
    if (!object) continue;
    const std::string_view gang = textAt(*object, FieldPath::label(keys::gang));
    if (isPod(*object) && !gang.empty() && gang != asLabelValue(wanted.name)) {
      claim.stranger = fmt::format("{} is a pod of the gang {}", id.display(), gang);
    } else if (cluster.kinds().readerOf(*object) == nullptr || !isMarked(*object)) {
      claim.stranger = id.display() + " is not gangline's";
      claim.unmarked[id] = std::move(*object);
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
    if (const auto record = legibleRecordOf(objects.front()); record && !record->isUserGroup) {
      byGroup[record->group] = id;
    }
  }
  for (const auto& [workload, group, objects] : holdings) {
    const auto owner = byGroup.find(group);
    const bool isNamed = workload.name == wanted.name && admitsKind(wanted, workload.apiGroup, workload.kind);
    if (owner == byGroup.end() && !isNamed) continue;
    std::vector<Json>& gang = claim.gangs[owner != byGroup.end() ? owner->second : workload];
    gang.insert(gang.end(), objects.begin(), objects.end());
    if (const auto found = claim.unmarked.find(workload);
        found != claim.unmarked.end() && wereServedFor(objects, found->second)) {
      gang.push_back(std::move(claim.unmarked.extract(found).mapped()));
    }
  }
}

/// Every workload that is created from one rendering names the same group.
void spareSharedGroups(std::vector<Json>& objects, const ObjectId& gang, const ClusterContext& cluster) {
  std::set<std::string> rendered;
  std::set<std::string_view> uids;
  for (const auto& object : objects) {
    uids.insert(uidOf(object));
    const auto record = legibleRecordOf(object);
    if (record && !record->createdBy.empty() && !record->isUserGroup && !readStamp(object)) {
      rendered.insert(record->group);
    }
  }
  if (rendered.empty()) return;
  MissingRights rights;
  // What the workload has made, itself or through its pods, goes with it. Other pods' owners speak for them.
  const auto isExempt = [&](const Json& object) {
    return uids.contains(uidOf(object)) || std::ranges::any_of(ownersOf(object), [&](const Json& owner) {
             return isPod(object) || uids.contains(textAt(owner, {"uid"})) ||
                    textAt(owner, {"kind"}) == "Pod";
           });
  };
  const Usage usage = findUsage(cluster, gang.namespaceName, rendered, rights, isExempt);
  std::erase_if(objects, [&](const Json& object) {
    const auto record = legibleRecordOf(object);
    if (!record || record->createdBy.empty() || isPod(object) || !rendered.contains(record->group)) {
      return false;
    }
    const bool isNeeded = usage.needed.contains(record->group);
    if (!isNeeded && usage.isCertainFor(gang)) return false;
    cluster.reporter.warn({ObjectId::of(object).display() + " stays, since " +
                           (isNeeded ? "another workload still names its group"
                                     : "you may not list what else names its group")});
    return true;
  });
}

std::string asGiven(const ObjectId& wanted) { return wanted.kind.empty() ? wanted.name : wanted.display(); }

/// Throws if the name stands for several gangs, or for one that cannot be seen whole.
void checkClaim(const Claim& claim, const ObjectId& wanted, const Kinds& kinds) {
  std::vector<std::string> gangs;
  for (const auto& [id, objects] : claim.gangs) {
    gangs.push_back(id.display());
    if (kinds.named(id.apiGroup, id.kind) == nullptr) {
      throw Error(
          {fmt::format("gangline does not know the kind of {}, whose pods would wait for ever without their "
                       "group; pass the config that declares it",
                       id.reference())});
    }
    if (!claim.hiddenKinds.contains(id.kind)) continue;
    throw Error(
        {fmt::format("you may not read {}, whose pods would wait for ever without their group; ask an "
                     "administrator for a Role that allows it",
                     id.display())},
        Error::Cause::cluster);
  }
  if (gangs.size() > 1) {
    throw Error({fmt::format("{} names several gangs; say which: {}", asGiven(wanted), join(gangs))});
  }
}

void checkAllWereFound(const std::vector<Claim>& claims, const std::vector<ObjectId>& wanted) {
  std::vector<std::string> absences;
  for (std::size_t i = 0; i < claims.size(); ++i) {
    const auto& [gangs, hiddenKinds, stranger, unmarked] = claims[i];
    if (!gangs.empty()) continue;
    std::string why = stranger;
    if (why.empty() && !hiddenKinds.empty()) {
      why = "you may not read the kinds " + join({hiddenKinds.begin(), hiddenKinds.end()});
    }
    absences.push_back(fmt::format("no gang {} in the namespace {}{}", asGiven(wanted[i]),
                                   wanted[i].namespaceName, why.empty() ? "" : " (" + why + ")"));
  }
  if (!absences.empty()) {
    throw Error({"there is " + join(absences, ", and ") + "; check the name, and -n"}, Error::Cause::cluster);
  }
}

/// A controller's pods go only after it, so they are found by their labels.
bool awaitPodsGone(const ObjectId& gang, const std::set<std::string>& groups, const ClusterContext& cluster,
                   Deadline deadline) {
  if (groups.empty()) return true;
  std::set<std::string> left;
  const auto see = [&](const Json& pod, bool isGone) {
    const std::string uid(uidOf(pod));
    if (isGone) {
      left.erase(uid);
    } else if (groups.contains(std::string(textAt(pod, FieldPath::label(keys::group))))) {
      left.insert(uid);
    }
  };
  const Query pods = podsOfGang(gang.namespaceName, gang.name, cluster.client);
  if (follow(cluster.client, pods, deadline, {[&] { left.clear(); }, see, [&] { return left.empty(); }})) {
    return true;
  }
  cluster.reporter.warn({gang.display() + " still has " + counted(left.size(), "pod") +
                         "; look at their nodes and finalizers"});
  return false;
}

/// As the pods are labelled with them.
std::set<std::string> groupsOf(const std::vector<Json>& objects) {
  std::set<std::string> groups;
  for (const auto& object : objects) {
    if (const auto record = legibleRecordOf(object)) groups.insert(asLabelValue(record->group));
    if (isPod(object)) groups.emplace(textAt(object, FieldPath::label(keys::group)));
  }
  return groups;
}

}  // namespace

bool deleteGangs(const std::vector<ObjectId>& gangs, const DeleteOptions& options,
                 const ClusterContext& cluster) {
  const std::vector<Resource> served = servedWorkloads(cluster);
  std::vector<Claim> claims(gangs.size());
  forEachOnThreads(gangs.size(), parallelRequests,
                   [&](std::size_t i) { claims[i] = findWorkloads(gangs[i], served, cluster); });
  std::map<std::string, Inventory> inventories;
  for (std::size_t i = 0; i < gangs.size(); ++i) {
    const std::string& home = gangs[i].namespaceName;
    if (!inventories.contains(home)) {
      inventories[home] = takeInventory(cluster, home, selectorFor(gangs, claims, home));
    }
    if (inventories[home].podsDenied) claims[i].hiddenKinds.insert({"Pod", "Application"});
    addHoldings(claims[i], gangs[i], inventories[home].holdings);
    checkClaim(claims[i], gangs[i], cluster.kinds());
  }

  std::vector<Json> lingering;
  std::map<ObjectId, std::set<std::string>> deleted;
  for (auto& claim : claims) {
    for (auto& [id, objects] : claim.gangs) {
      spareSharedGroups(objects, id, cluster);
      deleted[id] = groupsOf(objects);
      // A pool replaces pods for as long as its record is there.
      const auto others = std::ranges::partition(objects, isPooledRecord).begin();
      tearDown({objects.begin(), others}, cluster, id.display());
      objects.erase(objects.begin(), others);
      std::ranges::move(tearDown(std::move(objects), cluster, id.display()), std::back_inserter(lingering));
    }
  }
  // As in kubectl, a name that is not found does not save the others.
  if (!options.ignoreNotFound) checkAllWereFound(claims, gangs);
  if (!options.wait || cluster.isDry()) return true;
  const Deadline deadline = deadlineIn(options.timeout);
  return std::ranges::all_of(deleted,
                             [&](const auto& entry) {
                               return awaitPodsGone(entry.first, entry.second, cluster, deadline);
                             }) &&
         std::ranges::all_of(lingering, [&](const Json& object) {
           return isPod(object) || awaitGone(cluster.client, object, deadline);
         });
}

}  // namespace gangline
