#include "reconcile/run_state.hpp"

#include <ranges>

#include <fmt/core.h>

#include "kube/api_error.hpp"
#include "pipeline/identity.hpp"
#include "reconcile/application_record.hpp"
#include "reconcile/marks.hpp"

namespace gangline {
namespace {

using Standing = RunState::Standing;

[[noreturn]] void failTaken(const Gang& gang, const std::string& how, bool isGanglines) {
  const std::string remedy =
      isGanglines ? fmt::format("remove it with `{}`", deleteCommandFor(gang)) : "delete it";
  throw ClusterError(fmt::format("{}; {}, or choose another name", how, remedy));
}

/// The run of the workload, loose pod or record that has the gang's name; empty for a rendered one.
std::string runOfOwner(const Json& owner, const Stamp& asked, const Gang& gang, bool mayDiffer) {
  const bool isItself = ObjectId::of(owner) == workloadOf(gang) || isApplicationRecord(owner);
  const std::string exists = (isItself ? "" : ObjectId::of(owner).display() + " ") + "already exists";
  const auto stamp = readStamp(owner);
  const bool isStamped = find(owner, FieldPath::annotation(keys::submitted)) != nullptr;
  if (isStamped && (!stamp || (isApplicationRecord(owner) && !readApplicationState(owner)))) {
    failTaken(gang, exists + " in a format that this gangline cannot read; upgrade gangline", false);
  }
  if (mayDiffer && stamp) return stamp->run;
  if (mayDiffer && legibleRecordOf(owner) && servingPluginOf(owner).empty()) return "";
  if (mayDiffer) {
    failTaken(gang, exists + ", and gangline neither submitted nor rendered it", hasRecord(owner));
  }
  if (!stamp) failTaken(gang, exists + ", and `gangline submit` did not create it", hasRecord(owner));
  if (stamp->manifest != asked.manifest) failTaken(gang, exists + ", from a different manifest", true);
  if (stamp->settings != asked.settings) {
    failTaken(gang, exists + ", with another scheduler, queue, template or other setting", true);
  }
  return stamp->run;
}

bool isAddedFor(const Json& object, const Gang& gang) {
  const auto record = legibleRecordOf(object);
  return record && record->workload == workloadOf(gang).reference() && !isApplicationRecord(object);
}

bool hasLostOwners(const Json& object, const std::set<std::string_view>& liveUids, const Gang& gang) {
  // A scheduler may make a controller's pods owners too, and those were not read.
  const auto counts = [&](const Json& owner) {
    return gang.separatePods || textAt(owner, {"kind"}) != "Pod";
  };
  const auto isLive = [&](const Json& owner) { return liveUids.contains(textAt(owner, {"uid"})); };
  return std::ranges::any_of(ownersOf(object), counts) && std::ranges::none_of(ownersOf(object), isLive);
}

/// One of the pods that `render` prints for an Application.
bool isRenderedPod(const Json& object) {
  return isPod(object) && !isTerminating(object) && !readStamp(object) && !recordOf(object).createdBy.empty();
}

void noteGroup(const Json& member, RunState& state) {
  const auto record = legibleRecordOf(member);
  if (!record || !state.scheduler.empty()) return;
  state.scheduler = record->scheduler;
  if (!record->isUserGroup) state.group = record->group;
}

struct RunFacts {
  const ObservedGang& observed;
  const Stamp& asked;
  const Gang& gang;
  const std::set<std::string_view>& liveUids;  ///< Of the workload, the loose pods or the record.
};

/// Empty if the object has nothing to do with the run.
std::optional<Standing> standingOfAdded(const Json& object, const RunState& state, const RunFacts& facts) {
  if (isTerminating(object) || hasLostOwners(object, facts.liveUids, facts.gang)) return Standing::departing;
  // What the webhook has added for the gang, such as Kueue's Workload, is the webhook's to keep.
  if (!isPod(object) && isServed(object)) return std::nullopt;
  const auto stamp = readStamp(object);
  if (state.isTakenOver && (stamp || !isPod(object) || isRenderedPod(object))) return Standing::current;
  if (stamp && stamp->asksTheSameAs(facts.asked) && (state.run.empty() || state.run == stamp->run)) {
    return Standing::current;
  }
  if (!stamp && isPod(object)) {
    failTaken(facts.gang, "already exists, and `gangline submit` did not create it", true);
  }
  // `render` gives its group the name that this run may use, and `kubectl delete` leaves that group behind.
  const bool isRenderedGroup =
      !stamp && isSchedulersGroup(object) && GangKey::of(object).group == facts.gang.group;
  if (isRenderedGroup && !facts.liveUids.empty() && state.group == facts.gang.group) return Standing::current;
  if ((stamp || isRenderedGroup) && !isPod(object) && facts.observed.hiddenKinds.empty()) {
    return Standing::abandoned;
  }
  return std::nullopt;
}

void judgeProgress(RunState& state, const ObservedGang& observed, const Gang& gang, const Kinds& kinds) {
  int present = 0;
  int ended = 0;
  bool isAnyBound = false;
  bool isAnyLeaving = false;
  bool isSealed = false;
  bool hadPods = gang.replicas() > 0;
  for (const auto& [id, standing] : state.objects) {
    const Json& object = observed.objects.at(id);
    if (standing != Standing::current) {
      const auto stamp = readStamp(object);
      isAnyLeaving = isAnyLeaving || (isPod(object) && stamp && stamp->run == state.run);
    } else if (isWorkloadStage(stageOf(object))) {
      ++present;
      ended += kinds.hasEnded(object) ? 1 : 0;
      isAnyBound = isAnyBound || isBound(object);
    } else if (isLaunchedRecord(object) || (gang.kind == "Pod" && !ownersOf(object).empty())) {
      isSealed = true;  // Loose pods have no record, but they become owners only once they all exist.
      // The manifest may be growing an Application that had been scaled to nothing.
      if (const auto stored = applicationStateOf(object); stored && state.isTakenOver)
        hadPods = stored->minimum > 0;
    }
  }
  const bool isComplete = observed.hiddenKinds.empty();
  const bool hasMinimum = present >= std::max(gang.separatePods ? gang.members() : 1, 1);
  state.isLaunched = isSealed || ended > 0 || (isAnyLeaving && present > 0);
  state.hasStarted = state.isLaunched || hasMinimum || isAnyBound;
  state.hasEnded = ended == present && (hasMinimum || (isSealed && isComplete && hadPods));
  if (isComplete) state.present = present;
}

}  // namespace

RunState runStateOf(const ObservedGang& observed, const Stamp& asked, const Gang& gang, const Kinds& kinds,
                    IfDifferent ifDifferent) {
  const bool mayDiffer = ifDifferent != IfDifferent::fail;
  RunState state;
  std::set<std::string_view> liveUids;
  for (const auto& [id, owner] : observed.objects) {
    if (isAddedFor(owner, gang)) continue;
    state.objects[id] = isTerminating(owner) ? Standing::departing : Standing::current;
    if (isTerminating(owner)) continue;
    const std::string run = runOfOwner(owner, asked, gang, mayDiffer);
    if (!mayDiffer && !liveUids.empty() && run != state.run) {
      failTaken(gang, "its pods exist, from two different runs", true);
    }
    if (!run.empty()) state.run = run;
    state.isPooled = isPooledRecord(owner);
    noteGroup(owner, state);
    liveUids.insert(uidOf(owner));
  }
  state.isTakenOver =
      mayDiffer &&
      (!liveUids.empty() || std::ranges::any_of(observed.objects | std::views::values, isRenderedPod));

  for (const auto& [id, object] : observed.objects) {
    if (state.objects.contains(id)) continue;
    const auto standing = standingOfAdded(object, state, {observed, asked, gang, liveUids});
    if (standing) state.objects[id] = *standing;
    if (standing != Standing::current) continue;
    if (const auto stamp = readStamp(object); stamp && state.run.empty()) state.run = stamp->run;
    noteGroup(object, state);
  }
  judgeProgress(state, observed, gang, kinds);
  return state;
}

}  // namespace gangline
