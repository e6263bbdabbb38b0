#include "pool/expectations.hpp"

#include <algorithm>

namespace gangline {
namespace {

/// A deleted pod may well exit with 0, which does not count as finished work.
Worker::State stateOf(const TrackedPod& pod) {
  using State = Worker::State;
  if (pod.isDeleted) return pod.isBeingRemoved ? State::removed : State::lost;
  if (pod.phase == PodState::Phase::failed) return pod.isDisrupted ? State::lost : State::failed;
  if (pod.phase == PodState::Phase::succeeded) return State::succeeded;
  return pod.phase == PodState::Phase::running ? State::running : State::pending;
}

/// Someone may have created another pod under a known pod's name.
bool isAnotherPod(const TrackedPod& pod, const PodState& seen) {
  return !pod.uid.empty() && !seen.uid.empty() && pod.uid != seen.uid;
}

}  // namespace

void Expectations::onEvent(const PodState& seen, bool isGone, Deadline now) {
  TrackedPod* pod = find(seen.name);
  if (pod != nullptr && isAnotherPod(*pod, seen)) {
    pod->getAt = now;
    return;
  }
  if (pod != nullptr) update(*pod, seen, now);
  if (pod == nullptr && !justGone_.contains(seen.name)) unconfirmed_.insert(seen.name);
  if (isGone) remove(seen.name, now);
}

void Expectations::onList(const std::vector<PodState>& list, Deadline now) {
  std::set<std::string_view> listed;
  for (const auto& seen : list) {
    listed.insert(seen.name);
    hasSynced_ ? onEvent(seen, false, now) : add(seen, now);
  }
  for (auto& [name, pod] : pods_) {
    if (!pod.isRequested() && !listed.contains(name)) pod.getAt = now;
  }
  hasSynced_ = true;
}

void Expectations::onResponse(const std::string& name, const std::optional<PodState>& seen, Deadline now) {
  TrackedPod* pod = find(name);
  if (!seen) {
    remove(name, now);
  } else if (pod == nullptr) {
    // Otherwise an event showed that the pod was gone while the response was in flight.
    if (unconfirmed_.contains(name)) add(*seen, now);
  } else if (isAnotherPod(*pod, *seen)) {
    remove(name, now);
    add(*seen, now);
  } else {
    unconfirmed_.erase(name);
    pod->getAt.reset();
    update(*pod, *seen, now);
  }
}

TrackedPod& Expectations::expect(const PodState& pod, Deadline now) {
  TrackedPod& tracked = pods_.emplace(pod.name, TrackedPod{pod}).first->second;
  tracked.knownSince = now;
  return tracked;
}

void Expectations::onCreateFailed(const std::string& name, std::optional<Deadline> inDoubtUntil) {
  TrackedPod* pod = find(name);
  if (pod == nullptr || !pod->isRequested()) return;
  pod->getAt = inDoubtUntil;
  if (!inDoubtUntil) pods_.erase(name);
}

void Expectations::onAllDeleted(Deadline now) {
  std::vector<std::string> alive;
  for (auto& [name, pod] : pods_) {
    if (!pod.isAlive()) continue;
    pod.isBeingRemoved = true;
    alive.push_back(name);
  }
  for (const auto& name : alive) remove(name, now);
}

TrackedPod* Expectations::find(const std::string& name) {
  const auto found = pods_.find(name);
  return found == pods_.end() ? nullptr : &found->second;
}

std::vector<std::pair<std::string, Deadline>> Expectations::podsToGet() const {
  std::vector<std::pair<std::string, Deadline>> names;
  names.reserve(unconfirmed_.size());
  for (const auto& name : unconfirmed_) names.emplace_back(name, Deadline());
  for (const auto& [name, pod] : pods_) {
    if (pod.getAt) names.emplace_back(name, *pod.getAt);
  }
  return names;
}

void Expectations::add(const PodState& seen, Deadline now) {
  unconfirmed_.erase(seen.name);
  updateState(expect(seen, now), now);
}

void Expectations::update(TrackedPod& pod, const PodState& seen, Deadline now) {
  if (pod.isRequested()) pod.getAt.reset();
  pod.phase = std::max(pod.phase, seen.phase);
  pod.isDeleted = pod.isDeleted || seen.isDeleted;
  pod.isDisrupted = pod.isDisrupted || seen.isDisrupted;
  pod.grace = std::max(pod.grace, seen.grace);
  for (const auto text : {&PodState::uid, &PodState::node, &PodState::address, &PodState::reason}) {
    if (!(seen.*text).empty()) pod.*text = seen.*text;
  }
  updateState(pod, now);
}

void Expectations::remove(const std::string& name, Deadline now) {
  unconfirmed_.erase(name);
  justGone_.insert(name);
  if (TrackedPod* pod = find(name); pod != nullptr && !pod->isRequested()) {
    pod->isDeleted = true;
    updateState(*pod, now);
  }
  pods_.erase(name);
}

void Expectations::updateState(TrackedPod& pod, Deadline now) {
  if (!pod.isAlive() || stateOf(pod) == pod.state) return;
  pod.state = stateOf(pod);
  pod.endedAt = now;
  transitions_.push_back(pod);
}

}  // namespace gangline
