#include "pool/decision.hpp"

#include <algorithm>
#include <tuple>

#include "reconcile/minimum.hpp"

namespace gangline {
namespace {

using Growth = Resizing::Growth;
using Phase = PodState::Phase;
using Members = std::vector<const Member*>;

/// After its grace period, a deleted pod's node gets this long to say that it has ended.
constexpr Duration patienceWithNodes = std::chrono::seconds(10);

const std::set<int>& indicesOf(const Indices& indices, const std::string& role) {
  static const std::set<int> none;
  const auto found = indices.find(role);
  return found == indices.end() ? none : found->second;
}

int countOf(const Counts& counts, const std::string& role) {
  const auto found = counts.find(role);
  return found == counts.end() ? 0 : found->second;
}

/// Shrinking takes the lowest first.
enum class Worth { requested, pending, bound, idle, busy };

Worth worthOf(const Member& member) {
  if (member.isBusy) return Worth::busy;
  if (member.phase == Phase::requested) return Worth::requested;
  if (member.phase == Phase::pending) return Worth::pending;
  return member.phase == Phase::bound ? Worth::bound : Worth::idle;
}

class Decider {
 public:
  Decider(const std::vector<Need>& wanted, const Resizing& resizing, const Observation& observed)
      : wanted_(wanted),
        resizing_(resizing),
        observed_(observed),
        group_(observed.group),
        alive_(wanted.size()) {
    for (const auto& [name, member] : observed.members) {
      const auto need = std::ranges::find(wanted, member.role, &Need::role);
      if (need == wanted.end()) continue;
      if (member.isAlive()) alive_[static_cast<std::size_t>(need - wanted.begin())].push_back(&member);
      if (!member.isAlive() && member.isReleased && !member.isDeleted) spent_.push_back(&member);
      if (member.generation == group_.generation) {
        (member.isAlive() ? inGroup_ : leftGroup_).push_back(&member);
      }
    }
    hasStarted_ = std::ranges::any_of(inGroup_, &Member::hasStarted);
  }

  [[nodiscard]] Decision decide() const {
    Decision decision{resizing_.growth == Growth::follow ? lowered() : fixedGroup()};
    if (decision.group != group_) return decision;
    decision.raised = group_;
    for (const Member* member : spent_) decision.removals.push_back(member->name);
    for (std::size_t role = 0; role < wanted_.size(); ++role) {
      const std::vector<int> seats = vacantSeats(role);
      for (const Member* member : surplus(role, seats.size())) decision.removals.push_back(member->name);
      addVacancies(role, seats, decision.vacancies);
      if (resizing_.growth == Growth::follow) raise(role, decision.raised);
    }
    if (resizing_.growth == Growth::join) openWithOnePod(decision.vacancies);
    return decision;
  }

 private:
  /// A gang that has no pods starts anew, so its group comes first, and whole.
  [[nodiscard]] GroupShape lowered() const {
    GroupShape group{group_.generation};
    for (const Need& need : wanted_) {
      group.minimum[need.role] =
          inGroup_.empty() ? need.minimum : nextMinimum(need.minimum, countOf(group_.minimum, need.role), 0);
    }
    return group;
  }

  void raise(std::size_t role, GroupShape& group) const {
    const Phase least = resizing_.raisesOnceBound && hasStarted_ ? Phase::bound : Phase::pending;
    const auto present = std::ranges::count_if(alive_[role], [&](const Member* member) {
      return member->phase >= least && !member->isDoomed() && !member->lookUpAt;
    });
    int& minimum = group.minimum[wanted_[role].role];
    minimum = nextMinimum(wanted_[role].minimum, minimum, static_cast<int>(present));
  }

  /// A scheduler may end a group once its pods have ended, and never look at those that join it then. One
  /// that has started, or has a pod that was in time, is not over.
  [[nodiscard]] GroupShape fixedGroup() const {
    if (observed_.isGroupIntact && inGroup_.empty()) return newGroup(group_.generation);
    const bool mayBeOver =
        !observed_.isGroupIntact && !hasStarted_ && std::ranges::all_of(inGroup_, &Member::isLate);
    const bool waitsInVain =
        !hasStarted_ && std::ranges::any_of(wanted_, [&](const Need& need) { return asksTooMuch(need); });
    return mayBeOver || waitsInVain ? newGroup(group_.generation + 1) : group_;
  }

  /// The group is for pods that are no longer wanted.
  [[nodiscard]] bool asksTooMuch(const Need& need) const {
    const int minimum = countOf(group_.minimum, need.role);
    if (resizing_.growth == Growth::join) return minimum > need.minimum;
    const std::set<int>& finished = indicesOf(observed_.finished, need.role);
    return minimum > need.pods || std::ranges::any_of(indicesOf(group_.seats, need.role),
                                                      [&](int seat) { return finished.contains(seat); });
  }

  [[nodiscard]] GroupShape newGroup(int generation) const {
    GroupShape group{generation};
    for (std::size_t role = 0; role < wanted_.size(); ++role) {
      const Need& need = wanted_[role];
      group.minimum[need.role] = need.minimum;
      if (resizing_.growth != Growth::apart) continue;
      // Only as many as at first, so that the least count that the scheduler allows stays the same.
      std::set<int> seats;
      for (int index = 0; index < need.initialMinimum; ++index) seats.insert(index);
      for (const int index : indicesOf(observed_.finished, need.role)) seats.erase(index);
      for (const Member* member : alive_[role]) {
        if (!member->generation) seats.erase(member->index);
      }
      while (std::ssize(seats) > need.pods) seats.erase(*seats.rbegin());
      group.minimum[need.role] = static_cast<int>(seats.size());
      if (!seats.empty()) group.seats[need.role] = std::move(seats);
    }
    return group;
  }

  /// Those whose pod is neither there nor finished.
  [[nodiscard]] std::vector<int> vacantSeats(std::size_t role) const {
    const std::set<int>& seats = indicesOf(group_.seats, wanted_[role].role);
    std::vector<int> vacant;
    if (!seats.empty()) std::ranges::set_difference(seats, takenIndices(role), std::back_inserter(vacant));
    return vacant;
  }

  [[nodiscard]] std::set<int> takenIndices(std::size_t role) const {
    std::set<int> taken = indicesOf(observed_.finished, wanted_[role].role);
    for (const Member* member : alive_[role]) taken.insert(member->index);
    for (const Member* member : spent_) {
      if (member->role == wanted_[role].role) taken.insert(member->index);
    }
    return taken;
  }

  [[nodiscard]] Members surplus(std::size_t role, std::size_t vacantSeats) const {
    Members doomed;
    Members candidates;
    bool hasIdleSeat = false;
    for (const Member* member : alive_[role]) {
      if (member->isDoomed() || isAbandoned(*member, group_)) {
        doomed.push_back(member);
      } else if (holdsSeat(*member, group_)) {
        hasIdleSeat = hasIdleSeat || worthOf(*member) == Worth::idle;
      } else {
        candidates.push_back(member);
      }
    }
    const auto excess = std::ssize(alive_[role]) + static_cast<int>(vacantSeats) - wanted_[role].pods;
    if (doomed.empty() && excess > 0 && !candidates.empty()) {
      std::ranges::sort(candidates, {},
                        [](const Member* one) { return std::pair(worthOf(*one), -one->index); });
      candidates.resize(std::min(candidates.size(), static_cast<std::size_t>(excess)));
      // The busy go only once all that is idle has gone. Where an idle one must stay, they finish first.
      const bool sparesBusy = hasIdleSeat || !candidates.front()->isBusy;
      std::erase_if(candidates, [&](const Member* member) { return member->isBusy && sparesBusy; });
      doomed = std::move(candidates);
    }
    // What may not exist yet cannot be deleted. It stays among the surplus, so that no other goes in its
    // place.
    std::erase_if(doomed, [](const Member* member) { return member->phase == Phase::requested; });
    return doomed;
  }

  void addVacancies(std::size_t role, const std::vector<int>& seats, std::vector<Vacancy>& vacancies) const {
    const std::string& name = wanted_[role].role;
    auto missing =
        wanted_[role].pods - std::ssize(alive_[role]) - std::ranges::count(spent_, name, &Member::role);
    if (missing <= 0) return;
    std::set<int> taken = takenIndices(role);
    for (auto seat = seats.begin(); seat != seats.end() && missing > 0; ++seat, --missing) {
      vacancies.push_back(vacancyOfSeat(name, *seat));
      taken.insert(*seat);
    }
    const bool isApart = resizing_.growth == Growth::apart;
    if (isApart && isGroupQueued()) return;  // They would take the quota that it waits for.
    for (int index = 0; missing > 0; ++index) {
      if (taken.contains(index)) continue;
      vacancies.push_back({isApart ? PodState{"", name, index} : memberAt(name, index)});
      --missing;
    }
  }

  /// Such a group can end as soon as its first pod has, so only that pod is sure to be in time.
  void openWithOnePod(std::vector<Vacancy>& vacancies) const {
    for (auto& vacancy : vacancies) vacancy.pod.isLate = !inGroup_.empty();
    if (std::ranges::any_of(inGroup_,
                            [](const Member* member) { return member->phase != Phase::requested; })) {
      return;
    }
    vacancies.resize(inGroup_.empty() ? std::min<std::size_t>(vacancies.size(), 1) : 0);
  }

  [[nodiscard]] PodState memberAt(const std::string& role, int index) const {
    return {"", role, index, group_.generation, !observed_.isGroupIntact};
  }

  /// A deleted pod that has a node is still a member until it has failed, and its successor one too many.
  [[nodiscard]] Vacancy vacancyOfSeat(const std::string& role, int index) const {
    for (const Member* last : leftGroup_) {
      if (last->role != role || last->index != index || last->phase < Phase::bound ||
          last->phase == Phase::failed) {
        continue;
      }
      const bool mayYetFail = last->phase != Phase::succeeded;
      return {{"", role, index}, mayYetFail ? last->endedAt + last->grace + patienceWithNodes : Deadline()};
    }
    return {memberAt(role, index)};
  }

  [[nodiscard]] bool isGroupQueued() const { return !hasStarted_ && !group_.seats.empty(); }

  const std::vector<Need>& wanted_;
  const Resizing& resizing_;
  const Observation& observed_;
  const GroupShape& group_;
  std::vector<Members> alive_;  ///< As `wanted_` has the roles.
  /// Ended and released. Each keeps its index while it is there, or the next process would take it for the
  /// finished work of its successor.
  Members spent_;
  Members inGroup_;
  Members leftGroup_;
  bool hasStarted_ = false;
};

}  // namespace

std::vector<Need> needsOf(const ScaleBounds& bounds, const Counts& counts, const Indices& finished) {
  std::vector<Need> needs;
  needs.reserve(bounds.roles.size());
  for (const auto& role : bounds.roles) {
    const int count = counts.at(role.name);
    const int done = static_cast<int>(indicesOf(finished, role.name).size());
    const int working = std::max(role.working(count) - done, 0);
    // With no work left, there is nothing to stand by for.
    needs.push_back({role.name, working == 0 ? 0 : count - done, working,
                     remainingMinimum(role.minimum(count), {role.working(count), done}),
                     role.minimum(role.initial)});
  }
  return needs;
}

GroupShape firstGroupOf(const ScaleBounds& bounds) {
  const std::map<std::string, Member> none;
  return decide(needsOf(bounds, bounds.complete({}), {}), bounds.resizing, {none, {}, {}, true}).group;
}

Decision decide(const std::vector<Need>& wanted, const Resizing& resizing, const Observation& observed) {
  return Decider(wanted, resizing, observed).decide();
}

bool isAbandoned(const Member& member, const GroupShape& group) {
  return member.generation && *member.generation != group.generation;
}

bool holdsSeat(const Member& member, const GroupShape& group) {
  return indicesOf(group.seats, member.role).contains(member.index);
}

}  // namespace gangline
