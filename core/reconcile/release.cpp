#include "reconcile/release.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/core.h>

#include "reconcile/application_record.hpp"
#include "reconcile/marks.hpp"

namespace gangline {
namespace {

/// One of a scheduler's groups, by the name that its plugin knows.
struct SchedulersGroup {
  std::string scheduler;
  std::string namespaceName;
  std::string name;
  bool isUsers;

  friend auto operator<=>(const SchedulersGroup&, const SchedulersGroup&) = default;
};

class Releaser {
 public:
  Releaser(const GangSpec& spec, const ObservedGang& observed, const PlannerConfig& config, DesiredGang& gang)
      : spec_(spec), observed_(observed), config_(config), gang_(gang) {
    for (const auto& [id, object] : observed.objects) {
      // A pod without a mark of its own is left to its controller.
      if (!isPod(object) || legibleRecordOf(object) || readStamp(object)) members_.push_back(&object);
    }
  }

  void run() {
    if (spec_.phase == GangSpec::Phase::deleted) {
      releaseAll();
    } else if (spec_.phase == GangSpec::Phase::ended) {
      releaseIf("its work has ended", [&](const Json& object) {
        if (!isPod(object)) return isSchedulersGroup(object);
        return spec_.isPool ? !podHasEnded(object) || isTerminating(object) : isStuck(object);
      });
    } else if (spec_.idleSince && isIdle(*spec_.idleSince) && areUsersKnown()) {
      releaseUnused();
    }
    if (gang_.obsolete.empty()) return;
    if (spec_.phase != GangSpec::Phase::deleted && !spec_.isPool) guardAgainstResumption();
    askSchedulers();
  }

 private:
  void releaseIf(std::string reason, const std::function<bool(const Json&)>& mustGo) {
    for (const Json* object : members_) {
      if (mustGo(*object)) markObsolete(*object, gang_);
    }
    if (!gang_.obsolete.empty()) gang_.reason = std::move(reason);
  }

  void releaseAll() {
    for (const Json* object : members_) {
      const auto users = observed_.users.find(GangKey::of(*object).group);
      const bool isShared = users != observed_.users.end() && isRenderedForGroup(*object);
      const bool isNeeded = isShared && !users->second.schedulers.empty();
      if (isNeeded || (isShared && !areUsersKnown())) {
        gang_.warnings.push_back(ObjectId::of(*object).display() + " stays, since " +
                                 (isNeeded ? "another workload still names its group"
                                           : "you may not list what else names its group"));
      } else {
        // A pool replaces pods for as long as its record is there.
        markObsolete(*object, gang_).isFirst = !spec_.isPool && isPooledRecord(*object);
      }
    }
  }

  void releaseUnused() {
    const auto record =
        std::ranges::find_if(members_, [](const Json* one) { return isApplicationRecord(*one); });
    const bool isRecorded = record != members_.end();
    if (isRecorded) {
      const auto state = readApplicationState(**record);
      if (!state || (state->minimum == 0 && observed_.pods().empty())) return;
    }
    // The key may come from anybody's pod, so the users of every group that it covers count.
    GroupUsers users;
    for (const GroupUsers& own : observed_.users | std::views::values) {
      users.isNamed = users.isNamed || own.isNamed;
      users.schedulers.insert(own.schedulers.begin(), own.schedulers.end());
    }
    for (const Json* pod : observed_.pods()) users.add(*pod, observed_.key.group, config_);
    const bool isGone = !isRecorded && !users.isNamed;

    if (canNeverStart()) {
      releaseIf("its submit never finished", [](const Json& /*object*/) { return true; });
    } else if (users.schedulers.empty()) {
      const bool areAllLeaving =
          std::ranges::all_of(members_, [](const Json* one) { return !isPod(*one) || isTerminating(*one); });
      releaseIf(isGone ? "its workload is gone, or never came" : "its work has ended",
                [&](const Json& object) {
                  if (isPod(object)) {
                    return isStuck(object) && (areAllLeaving || !servedRunOf(object).empty());
                  }
                  // Whatever else `render` printed belongs to whoever applied it.
                  return isSchedulersGroup(object) || (isGone && readStamp(object));
                });
    } else {
      // A workload keeps its group's name when it is rendered for another scheduler.
      releaseIf("its workload has moved to another scheduler", [&](const Json& object) {
        return isSchedulersGroup(object) && !users.mayNeed(recordOf(object).scheduler);
      });
    }
  }

  /// A submit that resumes the gang changes its record or its group. So those go first, and only if
  /// unchanged.
  void guardAgainstResumption() {
    const auto isRecord = [&](const ObjectId& id) { return isApplicationRecord(observed_.objects.at(id)); };
    const bool losesRecord = std::ranges::any_of(gang_.obsolete | std::views::keys, isRecord);
    for (auto& [id, deletion] : gang_.obsolete) {
      deletion.isFirst = deletion.onlyIfUnchanged = losesRecord ? isRecord(id) : id.kind != "Pod";
    }
  }

  static bool isStuck(const Json& pod) { return isTerminating(pod) && !finalizersOf(pod).empty(); }

  /// A younger gang's workload may be on its way. The Result then asks for another look.
  bool isIdle(Timestamp since) {
    const Timestamp newest = observed_.newestCreation();
    if (newest > since && observed_.livePods().empty()) gang_.result.requeueWithin(newest - since);
    return newest <= since;
  }

  /// Nothing that might name the group was hidden.
  [[nodiscard]] bool areUsersKnown() const {
    const ObjectId& workload = observed_.key.workload;
    return config_.settings.kinds.named(workload.apiGroup, workload.kind) != nullptr &&
           !observed_.hiddenKinds.contains(podKind()) &&
           !observed_.hiddenKinds.contains(workload.groupKind());
  }

  /// Its submit died before it had created the minimum, and none of its pods has had a node.
  [[nodiscard]] bool canNeverStart() const {
    int pods = 0;
    int minimum = 0;
    for (const Json* object : members_) {
      const auto stamp = readStamp(*object);
      if (isPod(*object)) {
        if (isBound(*object) || podHasEnded(*object) || !stamp) return false;
        ++pods;
      } else if (const auto state = applicationStateOf(*object); state && !state->isLaunched) {
        minimum = state->minimum;
      } else if (stamp && observed_.key.workload.kind == "Pod" && isSchedulersGroup(*object) &&
                 ownersOf(*object).empty()) {
        minimum = stamp->minimum;  // The last step of a submit makes loose pods the owners of their group.
      }
    }
    return pods < minimum;
  }

  /// The groups of the members that go, or of the pods that stay.
  [[nodiscard]] std::set<SchedulersGroup> groupsOf(bool obsolete) const {
    std::set<SchedulersGroup> groups;
    for (const Json* object : members_) {
      const ObjectId id = ObjectId::of(*object);
      const auto record = legibleRecordOf(*object);
      if (gang_.obsolete.contains(id) != obsolete || !record || record->scheduler == noScheduler) continue;
      if (isPod(*object) ? !obsolete && isTerminating(*object) : !obsolete || !isSchedulersGroup(*object))
        continue;
      const std::string label = labelOf(*object, keys::group);
      groups.insert({record->scheduler, id.namespaceName,
                     record->isUserGroup || label.empty() ? record->group : label, record->isUserGroup});
    }
    return groups;
  }

  [[nodiscard]] bool isProven(const std::string& group) const {
    return std::ranges::any_of(
        members_, [&](const Json* one) { return !isPod(*one) && recordOf(*one).group == group; });
  }

  void askSchedulers() {
    const std::set<SchedulersGroup> staying = groupsOf(false);
    std::set<std::string> unavailable;
    for (const auto& group : groupsOf(true)) {
      if (unavailable.contains(group.scheduler)) continue;
      try {
        const Release kept = config_.scheduler(group.scheduler).release(group.namespaceName, group.name);
        gang_.finalizers.insert(kept.finalizers.begin(), kept.finalizers.end());
        // A group of the user's may have other workloads. And a scheduler may delete a group's pods with it.
        if (group.isUsers || staying.contains(group)) continue;
        const Deletion deletion{.uid = "", .stage = Stage::before, .isNameProven = isProven(group.name)};
        for (const ObjectId& id : kept.objects) gang_.obsolete.try_emplace(id, deletion);
      } catch (const Error& error) {
        unavailable.insert(group.scheduler);
        gang_.warnings.push_back(fmt::format("what {} itself keeps for the gang is not released: {}",
                                             group.scheduler, error.what()));
      }
    }
  }

  const GangSpec& spec_;
  const ObservedGang& observed_;
  const PlannerConfig& config_;
  DesiredGang& gang_;
  std::vector<const Json*> members_;
};

}  // namespace

void release(const GangSpec& spec, const ObservedGang& observed, const PlannerConfig& config,
             DesiredGang& gang) {
  if (spec.phase != GangSpec::Phase::active || spec.idleSince) Releaser(spec, observed, config, gang).run();
}

Deletion& markObsolete(const Json& object, DesiredGang& gang) {
  return gang.obsolete[ObjectId::of(object)] = {std::string(uidOf(object)), stageOf(object)};
}

bool isRenderedForGroup(const Json& object) {
  const auto record = legibleRecordOf(object);
  return record && !record->createdBy.empty() && !record->isUserGroup && !readStamp(object) && !isPod(object);
}

}  // namespace gangline
