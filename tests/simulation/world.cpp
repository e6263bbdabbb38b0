#include "simulation/world.hpp"

#include <algorithm>

namespace gangline::test {
namespace {

using Growth = Resizing::Growth;
using Phase = PodState::Phase;

}  // namespace

void require(bool holds, const char* promise) {
  if (!holds) throw Breach(promise);
}

std::vector<PodState> World::list() const {
  std::vector<PodState> all;
  all.reserve(pods_.size());
  for (const auto& [name, pod] : pods_) all.push_back(pod);
  return all;
}

std::optional<PodState> World::get(const std::string& name) const {
  const auto found = pods_.find(name);
  return found == pods_.end() ? std::nullopt : std::optional(found->second);
}

int World::alive(const std::string& role) const {
  return static_cast<int>(std::ranges::count_if(
      pods_, [&](const auto& entry) { return entry.second.role == role && isAlive(entry.second); }));
}

int World::aliveIn(int generation) const {
  return static_cast<int>(std::ranges::count_if(pods_, [&](const auto& entry) {
    return entry.second.generation == generation && isAlive(entry.second);
  }));
}

bool World::hasSucceeded(const std::string& role, int index) const {
  return succeeded_.contains(role) && succeeded_.at(role).contains(index);
}

bool World::isFixedMember(const PodState& pod) const {
  const auto seats = group_.seats.find(pod.role);
  return seats != group_.seats.end() && seats->second.contains(pod.index);
}

ActionResult World::carryOut(const PoolAction& action) {
  if (const auto* update = std::get_if<action::UpdateRecord>(&action)) {
    for (const auto& [role, count] : update->changes.counts) record.counts[role] = count;
    for (const auto& [name, size] : update->changes.sizes) record.sizes[name] = size;
    record.status = update->changes.status;
  } else if (const auto* sync = std::get_if<action::SyncGroup>(&action)) {
    shape(sync->spec->group);
    return {};
  } else if (const auto* getPod = std::get_if<action::GetPod>(&action)) {
    return {.pod = get(getPod->name)};
  } else if (const auto* removal = std::get_if<action::DeletePod>(&action)) {
    const auto pod = get(removal->pod.name);
    if (pod && isAlive(*pod)) filled_[pod->role].erase(pod->index);
    if (pod) remove(pod->name);
    return {.pod = get(removal->pod.name)};
  } else if (const auto* creation = std::get_if<action::CreatePod>(&action)) {
    require(growth_ == Growth::apart || creation->pod.index < creation->spec->counts.at(creation->pod.role),
            "a member's index is one that the plan has");
    create(creation->pod);
    return {.pod = get(creation->pod.name)};
  }
  return {.record = record};
}

void World::create(PodState pod) {
  require(usedNames_.insert(pod.name).second, "no name is used twice");
  for (const auto& [name, other] : pods_) {
    require(!isAlive(other) || other.role != pod.role || other.index != pod.index, "no index has two pods");
  }
  pod.uid = pod.name;
  pod.phase = Phase::pending;
  filled_[pod.role].insert(pod.index);
  changed(pods_[pod.name] = pod);
}

void World::shape(const GroupShape& group) {
  const bool hasPods = aliveIn(group.generation) > 0;
  if (growth_ != Growth::follow) {
    require(!hasPods || group == group_, "a group that cannot be resized is not");
  }
  for (const auto& [role, minimum] : group.minimum) {
    require(growth_ != Growth::follow || !hasPods || minimum <= group_.minimum[role] ||
                minimum <= std::ssize(filled_[role]),
            "the minimum is never raised ahead of the pods");
  }
  group_ = group;
}

bool World::mayBind(const PodState& pod) const {
  if (!pod.generation) return true;
  if (endedGroups_.contains(*pod.generation)) return false;
  if (startedGroups_.contains(*pod.generation)) return true;
  if (pod.generation != group_.generation) return false;
  if (growth_ == Growth::join) return true;  // It waits for room, not for pods.
  return aliveIn(*pod.generation) >= minimum();
}

int World::minimum() const {
  int total = 0;
  for (const auto& [role, count] : group_.minimum) total += count;
  return total;
}

bool World::advance(const std::string& name) {
  PodState& pod = pods_.at(name);
  if (pod.isDeleted) {
    pod.phase <= Phase::running ? end(name, Phase::failed) : vanish(name);
    return true;
  }
  if (pod.phase >= Phase::running || (pod.phase == Phase::pending && !mayBind(pod))) return false;
  if (pod.generation && growth_ != Growth::follow) startedGroups_.insert(*pod.generation);
  pod.phase = pod.phase == Phase::pending ? Phase::bound : Phase::running;
  changed(pod);
  return true;
}

void World::end(const std::string& name, Phase phase, bool isDisrupted) {
  PodState& pod = pods_.at(name);
  if (pod.phase > Phase::running) return;
  pod.phase = phase;
  pod.isDisrupted = isDisrupted;
  if (phase == Phase::succeeded && !pod.isDeleted) succeeded_[pod.role].insert(pod.index);
  changed(pod);
}

void World::remove(const std::string& name) {
  PodState& pod = pods_.at(name);
  if (pod.phase != Phase::bound && pod.phase != Phase::running) {
    vanish(name);
    return;
  }
  pod.isDeleted = true;
  pod.grace = std::chrono::seconds(30);
  changed(pod);
}

void World::vanish(const std::string& name) {
  PodState pod = std::move(pods_.extract(name).mapped());
  pod.isDeleted = true;
  changed(pod, true);
}

void World::changed(const PodState& pod, bool isGone) {
  events.push_back({pod, isGone});
  if (growth_ == Growth::follow || !pod.generation) return;
  // As in YuniKorn a group is there from its first pod on, or as in Kueue once it has all.
  const int alive = aliveIn(*pod.generation);
  if (growth_ == Growth::join || (pod.generation == group_.generation && alive >= minimum())) {
    formedGroups_.insert(*pod.generation);
  }
  if (alive == 0 && formedGroups_.contains(*pod.generation)) endedGroups_.insert(*pod.generation);
}

}  // namespace gangline::test
