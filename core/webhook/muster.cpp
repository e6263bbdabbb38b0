#include "webhook/muster.hpp"

#include <algorithm>

#include "gang/keys.hpp"
#include "kinds/kinds.hpp"
#include "reconcile/marks.hpp"
#include "resources/pod_size.hpp"

namespace gangline::webhook {
namespace {

bool namesPod(const ObjectId& id) { return id.apiGroup.empty() && id.kind == "Pod"; }

bool isOfKind(const ObjectId& id, const ObjectId& kind) {
  return id.apiGroup == kind.apiGroup && id.kind == kind.kind;
}

ResourceList requestsOf(const Json& pod) {
  const Origin origin;
  try {
    return sizeOf(Field(pod, origin)).requests;
  } catch (const std::runtime_error&) {
    return {};  // Too large to sum. Planning it will say so.
  }
}

}  // namespace

bool Muster::Entry::hasPods() const {
  const auto first = members.lower_bound({"", "Pod", "", ""});
  return first != members.end() && namesPod(first->first);
}

void Muster::Entry::add(const ObjectId& id, const Json& object) {
  const Timestamp created = creationOf(object).value_or(Timestamp());
  const std::string role = roleOfPod(object);
  if (namesPod(id)) {
    if (!hasPods()) {
      scheduler = legibleRecordOf(object).value_or(Record()).scheduler;
      roles.clear();
    }
    RoleHistory& history = roles[role];
    history.mostPods = std::max(history.mostPods, ++history.pods);
    if (created >= history.lastCame) history.requests = requestsOf(object);
    history.lastCame = std::max(history.lastCame, created);
  }
  members[id] = {role, created};
  isUsed = hasPods();
  expiredAt.reset();
}

void Muster::Entry::remove(const ObjectId& id) {
  if (namesPod(id)) --roles.at(members.at(id).role).pods;
  members.erase(id);
  if (members.empty() && !isUsed) expiredAt = std::chrono::steady_clock::now();
}

void Muster::beginList(const ObjectId& kind) {
  const std::scoped_lock lock(mutex_);
  for (auto& [group, entry] : entries_) {
    for (auto& [id, member] : entry.members) member.isListed = member.isListed && !isOfKind(id, kind);
  }
}

std::vector<Muster::News> Muster::endList(const ObjectId& kind) {
  const std::scoped_lock lock(mutex_);
  std::vector<News> news;
  for (auto& [group, entry] : entries_) {
    std::vector<ObjectId> gone;
    for (const auto& [id, member] : entry.members) {
      if (!member.isListed && isOfKind(id, kind)) gone.push_back(id);
    }
    for (const auto& id : gone) entry.remove(id);
    if (!gone.empty()) news.push_back({group, true});
  }
  return news;
}

std::optional<Muster::News> Muster::see(const Json& object, bool isGone) {
  const GroupKey group = GroupKey::of(object);
  ObjectId id = ObjectId::of(object);
  id.namespaceName.clear();
  const std::scoped_lock lock(mutex_);

  if (isGone || (namesPod(id) && (podHasEnded(object) || isTerminating(object)))) {
    const auto entry = entries_.find(group);
    if (entry == entries_.end() || !entry->second.members.contains(id)) return std::nullopt;
    entry->second.remove(id);
    return News{group, true};
  }
  Entry& entry = entries_[group];
  const bool isNew = !entry.members.contains(id);
  if (isNew) entry.add(id, object);
  Member& member = entry.members.at(id);
  member.isListed = true;
  const bool wasGated = std::exchange(member.isGated, namesPod(id) && isGated(object));
  const bool wasBound = std::exchange(member.isBound, isBound(object));
  if (!isNew && wasGated == member.isGated && wasBound == member.isBound) return std::nullopt;
  return News{group, false, member.isGated};
}

Presence Muster::presenceOf(const GroupKey& group) const {
  const std::scoped_lock lock(mutex_);
  Presence presence;
  const auto found = entries_.find(group);
  if (found == entries_.end()) return presence;
  const Entry& entry = found->second;
  for (const auto& [id, member] : entry.members) {
    if (!namesPod(id)) {
      presence.objects.push_back({id.apiGroup, id.kind, group.namespaceName, id.name});
      presence.lastObjectCame = std::max(presence.lastObjectCame, member.created);
      continue;
    }
    Presence::RolePods& role = presence.roles[member.role];
    role.bound += member.isBound ? 1 : 0;
    if (member.isGated) presence.gatedPods.push_back(id.name);
    if (member.created < presence.lastPodCame) continue;
    presence.lastPodCame = member.created;
    presence.newestPod = id.name;
  }
  for (auto& [name, role] : presence.roles) {
    const RoleHistory& history = entry.roles.at(name);
    role = {history.pods, role.bound, history.mostPods, history.requests};
  }
  if (entry.hasPods()) presence.scheduler = entry.scheduler;
  presence.isUsed = entry.isUsed;
  presence.expiredAt = entry.expiredAt;
  return presence;
}

void Muster::forget(const GroupKey& group) {
  const std::scoped_lock lock(mutex_);
  const auto entry = entries_.find(group);
  if (entry != entries_.end() && entry->second.members.empty()) entries_.erase(entry);
}

Muster::Totals Muster::totals() const {
  const std::scoped_lock lock(mutex_);
  Totals totals;
  for (const auto& [group, entry] : entries_) {
    totals.groups += entry.members.empty() ? 0 : 1;
    for (const auto& [id, member] : entry.members) totals.gatedPods += member.isGated ? 1 : 0;
  }
  return totals;
}

}  // namespace gangline::webhook
