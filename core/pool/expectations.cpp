#include "pool/expectations.hpp"

#include <algorithm>

namespace gangline {
namespace {

/// A pod that is told to stop may well exit with 0, which is no finished work.
Worker::State stateOf(const Member& member) {
  using State = Worker::State;
  if (member.isDeleted) return member.isBeingRemoved ? State::removed : State::lost;
  if (member.phase == PodState::Phase::failed) return member.isDisrupted ? State::lost : State::failed;
  if (member.phase == PodState::Phase::succeeded) return State::succeeded;
  return member.phase == PodState::Phase::running ? State::running : State::pending;
}

/// Someone may have created another pod under a member's name.
bool isAnotherPod(const Member& member, const PodState& report) {
  return !member.uid.empty() && !report.uid.empty() && member.uid != report.uid;
}

}  // namespace

void Expectations::see(const PodState& report, bool isGone, Deadline now) {
  Member* member = find(report.name);
  if (member != nullptr && isAnotherPod(*member, report)) {
    member->lookUpAt = now;
    return;
  }
  if (member != nullptr) advance(*member, report, now);
  if (member == nullptr && !justGone_.contains(report.name)) strangers_.try_emplace(report.name, now);
  if (isGone) drop(report.name, now);
}

void Expectations::seeList(const std::vector<PodState>& reports, Deadline now) {
  std::set<std::string_view> listed;
  for (const auto& report : reports) {
    listed.insert(report.name);
    isListed_ ? see(report, false, now) : admit(report, now);
  }
  for (auto& [name, member] : members_) {
    if (member.phase != PodState::Phase::requested && !listed.contains(name)) member.lookUpAt = now;
  }
  isListed_ = true;
}

void Expectations::confirm(const std::string& name, const std::optional<PodState>& answer, Deadline now) {
  Member* member = find(name);
  // One that is neither was seen to go while the answer was on its way.
  const bool isStranger = strangers_.erase(name) > 0;
  if (!answer) {
    drop(name, now);
  } else if (member != nullptr && isAnotherPod(*member, *answer)) {
    drop(name, now);
    admit(*answer, now);
  } else if (member != nullptr) {
    member->lookUpAt.reset();
    advance(*member, *answer, now);
  } else if (isStranger) {
    admit(*answer, now);
  }
}

void Expectations::expect(const PodState& pod, Deadline now) {
  members_.emplace(pod.name, Member{pod}).first->second.knownSince = now;
}

void Expectations::doubt(const std::string& name, std::optional<Deadline> mayLandUntil) {
  Member* member = find(name);
  if (member == nullptr || member->phase != PodState::Phase::requested) return;
  member->lookUpAt = mayLandUntil;
  if (!mayLandUntil) members_.erase(name);
}

void Expectations::dropLiving(Deadline now) {
  std::vector<std::string> living;
  for (auto& [name, member] : members_) {
    if (!member.isAlive()) continue;
    member.isBeingRemoved = true;
    living.push_back(name);
  }
  for (const auto& name : living) drop(name, now);
}

Member* Expectations::find(const std::string& name) {
  const auto found = members_.find(name);
  return found == members_.end() ? nullptr : &found->second;
}

std::vector<std::pair<std::string, Deadline>> Expectations::questions() const {
  std::vector<std::pair<std::string, Deadline>> names(strangers_.begin(), strangers_.end());
  for (const auto& [name, member] : members_) {
    if (member.lookUpAt) names.emplace_back(name, *member.lookUpAt);
  }
  return names;
}

void Expectations::admit(const PodState& report, Deadline now) {
  strangers_.erase(report.name);
  expect(report, now);
  Member& member = members_.at(report.name);
  become(member, stateOf(member), now);
}

void Expectations::advance(Member& member, const PodState& report, Deadline now) {
  if (member.phase == PodState::Phase::requested) member.lookUpAt.reset();
  member.phase = std::max(member.phase, report.phase);
  member.isDeleted = member.isDeleted || report.isDeleted;
  member.isDisrupted = member.isDisrupted || report.isDisrupted;
  member.grace = std::max(member.grace, report.grace);
  for (const auto text : {&PodState::uid, &PodState::node, &PodState::address, &PodState::reason}) {
    if (!(report.*text).empty()) member.*text = report.*text;
  }
  become(member, stateOf(member), now);
}

void Expectations::drop(const std::string& name, Deadline now) {
  strangers_.erase(name);
  justGone_.insert(name);
  Member* member = find(name);
  if (member == nullptr) return;
  member->isDeleted = true;
  if (member->phase != PodState::Phase::requested) become(*member, stateOf(*member), now);
  members_.erase(name);
}

void Expectations::become(Member& member, Worker::State state, Deadline now) {
  if (!member.isAlive() || state == member.state) return;
  member.state = state;
  member.endedAt = now;
  events_.push_back({member, !isListed_});
}

}  // namespace gangline
