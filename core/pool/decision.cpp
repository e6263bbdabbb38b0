#include "pool/decision.hpp"

#include <algorithm>
#include <functional>
#include <tuple>

#include "reconcile/minimum.hpp"

namespace gangline {
namespace {

using Growth = Resizing::Growth;
using Phase = PodState::Phase;
using Pods = std::vector<const TrackedPod*>;

/// After a deleted pod's grace period, its node gets this long to report that the pod has ended.
constexpr Duration nodeTimeout = std::chrono::seconds(10);

/// Scaling down deletes the cheapest pods first: pending, then idle, then busy, and the highest index first.
auto deletionCostOf(const TrackedPod* pod) {
  return std::tuple(pod->isBusy, pod->isBusy ? Phase::running : pod->phase, -pod->index);
}

class Decider {
 public:
  Decider(const std::vector<Need>& needs, const Resizing& resizing, const PoolStatus& status,
          const Expectations& observed, bool isGroupIntact)
      : needs_(needs),
        resizing_(resizing),
        group_(status.group),
        finished_(status.finished),
        isGroupIntact_(isGroupIntact) {
    for (const Need& need : needs) alive_.try_emplace(need.role);
    for (const TrackedPod& pod : observed.pods()) {
      const auto role = alive_.find(pod.role);
      if (role == alive_.end()) continue;
      if (pod.isAlive()) role->second.push_back(&pod);
      if (!pod.isAlive() && pod.isReleased && !pod.isDeleted) endedAndReleased_.push_back(&pod);
      if (pod.generation == group_.generation) {
        (pod.isAlive() ? aliveInGroup_ : endedInGroup_).push_back(&pod);
      }
    }
    hasStarted_ = std::ranges::any_of(aliveInGroup_, &TrackedPod::hasStarted);
  }

  [[nodiscard]] Decision decide() const {
    Decision decision{resizing_.growth == Growth::follow ? loweredGroup() : fixedGroup()};
    if (decision.group != group_) return decision;
    decision.raised = group_;
    for (const TrackedPod* pod : endedAndReleased_) decision.toDelete.push_back(pod->name);
    for (const Need& need : needs_) {
      const std::vector<int> members = missingMembers(need);
      for (const TrackedPod* pod : surplus(need, members.size())) decision.toDelete.push_back(pod->name);
      addMissingPods(need, members, decision.toCreate);
      if (resizing_.growth == Growth::follow) decision.raised.minimum[need.role] = raisedMinimum(need);
    }
    if (resizing_.growth == Growth::join) startWithOnePod(decision.toCreate);
    return decision;
  }

 private:
  /// A gang without pods starts anew, so its group gets the whole minimum before any pod is created.
  [[nodiscard]] GroupShape loweredGroup() const {
    GroupShape group{group_.generation};
    for (const Need& need : needs_) {
      group.minimum[need.role] = aliveInGroup_.empty()
                                     ? need.minimum
                                     : nextMinimum(need.minimum, ofRole(group_.minimum, need.role), 0);
    }
    return group;
  }

  [[nodiscard]] int raisedMinimum(const Need& need) const {
    const Phase least = resizing_.raisesOnceBound && hasStarted_ ? Phase::bound : Phase::pending;
    const auto present = std::ranges::count_if(alive_.at(need.role), [&](const TrackedPod* pod) {
      return pod->phase >= least && !pod->isLeaving() && !pod->getAt;
    });
    return nextMinimum(need.minimum, ofRole(group_.minimum, need.role), static_cast<int>(present));
  }

  /// A scheduler may end a group once its pods have ended, and then ignore the pods that join it. A group
  /// that has started, or has a pod that is not late, has not ended.
  [[nodiscard]] GroupShape fixedGroup() const {
    if (isGroupIntact_ && aliveInGroup_.empty()) return newGroup(group_.generation);
    if (hasStarted_) return group_;
    const bool mayHaveEnded = !isGroupIntact_ && std::ranges::all_of(aliveInGroup_, &TrackedPod::isLate);
    const bool cannotStart =
        std::ranges::any_of(needs_, [&](const Need& need) { return isGroupTooLarge(need); });
    return mayHaveEnded || cannotStart ? newGroup(group_.generation + 1) : group_;
  }

  /// The group waits for pods that are no longer wanted.
  [[nodiscard]] bool isGroupTooLarge(const Need& need) const {
    const int minimum = ofRole(group_.minimum, need.role);
    if (resizing_.growth == Growth::join) return minimum > need.minimum;
    const auto isFinished = [&](int index) { return ofRole(finished_, need.role).contains(index); };
    return minimum > need.pods || std::ranges::any_of(ofRole(group_.seats, need.role), isFinished);
  }

  [[nodiscard]] GroupShape newGroup(int generation) const {
    GroupShape group{generation};
    for (const Need& need : needs_) {
      group.minimum[need.role] = need.minimum;
      if (resizing_.growth != Growth::apart) continue;
      // The group is no larger than the first one, so that the role's lowest count stays the same.
      std::set<int> members;
      for (int index = 0; index < need.initialMinimum; ++index) members.insert(index);
      for (const int index : ofRole(finished_, need.role)) members.erase(index);
      for (const TrackedPod* pod : alive_.at(need.role)) {
        if (!pod->generation) members.erase(pod->index);
      }
      while (std::ssize(members) > need.pods) members.erase(*members.rbegin());
      group.minimum[need.role] = static_cast<int>(members.size());
      if (!members.empty()) group.seats[need.role] = std::move(members);
    }
    return group;
  }

  /// Returns the indices of the group's fixed members that have no pod and have not finished.
  [[nodiscard]] std::vector<int> missingMembers(const Need& need) const {
    const std::set<int>& members = ofRole(group_.seats, need.role);
    std::vector<int> missing;
    if (!members.empty()) {
      std::ranges::set_difference(members, takenIndices(need), std::back_inserter(missing));
    }
    return missing;
  }

  [[nodiscard]] std::set<int> takenIndices(const Need& need) const {
    std::set<int> taken = ofRole(finished_, need.role);
    for (const TrackedPod* pod : alive_.at(need.role)) taken.insert(pod->index);
    for (const TrackedPod* pod : endedAndReleased_) {
      if (pod->role == need.role) taken.insert(pod->index);
    }
    return taken;
  }

  [[nodiscard]] Pods surplus(const Need& need, std::size_t missingMembers) const {
    Pods leaving;
    Pods candidates;
    bool hasIdleMember = false;
    for (const TrackedPod* pod : alive_.at(need.role)) {
      if (pod->isLeaving() || isInOldGroup(*pod, group_)) {
        leaving.push_back(pod);
      } else if (isFixedMember(*pod, group_)) {
        hasIdleMember = hasIdleMember || (pod->phase == Phase::running && !pod->isBusy);
      } else {
        candidates.push_back(pod);
      }
    }
    const auto excess = std::ssize(alive_.at(need.role)) + static_cast<int>(missingMembers) - need.pods;
    if (leaving.empty() && excess > 0 && !candidates.empty()) {
      std::ranges::sort(candidates, {}, deletionCostOf);
      candidates.resize(std::min(candidates.size(), static_cast<std::size_t>(excess)));
      // Busy pods are deleted only after all idle pods. If an idle pod must stay, they finish their work.
      if (hasIdleMember || !candidates.front()->isBusy) {
        std::erase_if(candidates, std::mem_fn(&TrackedPod::isBusy));
      }
      leaving = std::move(candidates);
    }
    // A requested pod cannot be deleted yet. It is left out last, so that no other pod goes in its place.
    std::erase_if(leaving, std::mem_fn(&TrackedPod::isRequested));
    return leaving;
  }

  void addMissingPods(const Need& need, const std::vector<int>& members,
                      std::vector<MissingPod>& pods) const {
    auto missing = need.pods - std::ssize(alive_.at(need.role)) -
                   std::ranges::count(endedAndReleased_, need.role, &TrackedPod::role);
    if (missing <= 0) return;
    std::set<int> taken = takenIndices(need);
    for (auto index = members.begin(); index != members.end() && missing > 0; ++index, --missing) {
      pods.push_back(replacementForMember(need.role, *index));
      taken.insert(*index);
    }
    const bool isApart = resizing_.growth == Growth::apart;
    // Pods outside the group would take the quota that the group is waiting for.
    if (isApart && !hasStarted_ && !group_.seats.empty()) return;
    for (int index = 0; missing > 0; ++index) {
      if (taken.contains(index)) continue;
      pods.push_back({isApart ? PodState{"", need.role, index} : podInGroup(need.role, index)});
      --missing;
    }
  }

  /// A group that pods join can end as soon as its first pod has ended. So every later pod counts as late,
  /// and waits until the first pod exists.
  void startWithOnePod(std::vector<MissingPod>& pods) const {
    for (auto& missing : pods) missing.pod.isLate = !aliveInGroup_.empty();
    if (!std::ranges::all_of(aliveInGroup_, &TrackedPod::isRequested)) return;
    pods.resize(aliveInGroup_.empty() ? std::min<std::size_t>(pods.size(), 1) : 0);
  }

  [[nodiscard]] PodState podInGroup(const std::string& role, int index) const {
    return {"", role, index, group_.generation, !isGroupIntact_};
  }

  /// The scheduler counts a deleted pod that has a node as a member until the pod has failed. A replacement
  /// in the group would be one too many, so it waits, and stays outside the group if the pod never fails.
  [[nodiscard]] MissingPod replacementForMember(const std::string& role, int index) const {
    for (const TrackedPod* last : endedInGroup_) {
      if (last->role != role || last->index != index) continue;
      if (last->phase < Phase::bound || last->phase == Phase::failed) continue;
      const bool mayYetFail = last->phase != Phase::succeeded;
      return {{"", role, index}, mayYetFail ? last->endedAt + last->grace + nodeTimeout : Deadline()};
    }
    return {podInGroup(role, index)};
  }

  const std::vector<Need>& needs_;
  const Resizing& resizing_;
  const GroupShape& group_;
  const Indices& finished_;
  bool isGroupIntact_;
  std::map<std::string, Pods> alive_;  ///< By role.
  /// Each of these pods keeps its index until it is gone. Otherwise the next process would take it for the
  /// finished work of its replacement.
  Pods endedAndReleased_;
  Pods aliveInGroup_;
  Pods endedInGroup_;
  bool hasStarted_ = false;
};

}  // namespace

std::vector<Need> needsOf(const ScaleBounds& bounds, const Counts& counts, const Indices& finished) {
  std::vector<Need> needs;
  needs.reserve(bounds.roles.size());
  for (const auto& role : bounds.roles) {
    const int count = counts.at(role.name);
    const std::set<int>& succeeded = ofRole(finished, role.name);
    // With standby pods, the work is that of the first indices: one that succeeds has not done another's.
    const auto end = role.needed ? succeeded.lower_bound(role.working(count)) : succeeded.end();
    const Completions work{role.working(count), static_cast<int>(std::distance(succeeded.begin(), end))};
    const int working = std::max(work.wanted - work.done, 0);
    // A role with no work left needs no standby pods either.
    const int pods = working == 0 ? 0 : std::max(count - static_cast<int>(succeeded.size()), working);
    needs.push_back(
        {role.name, pods, working, remainingMinimum(role.minimum(count), work), role.minimum(role.initial)});
  }
  return needs;
}

Decision decide(const std::vector<Need>& needs, const Resizing& resizing, const PoolStatus& status,
                const Expectations& observed, bool isGroupIntact) {
  return Decider(needs, resizing, status, observed, isGroupIntact).decide();
}

GroupShape firstGroupOf(const ScaleBounds& bounds) {
  return decide(needsOf(bounds, bounds.complete({}), {}), bounds.resizing, {}, {}, true).group;
}

bool isInOldGroup(const PodState& pod, const GroupShape& group) {
  return pod.generation && *pod.generation != group.generation;
}

bool isFixedMember(const PodState& pod, const GroupShape& group) {
  return ofRole(group.seats, pod.role).contains(pod.index);
}

}  // namespace gangline
