#include "reconcile/run_state.hpp"

#include <fmt/core.h>

#include "pipeline/identity.hpp"
#include "reconcile/application_record.hpp"
#include "reconcile/marks.hpp"

namespace gangline {
namespace {

using Standing = RunState::Standing;

[[noreturn]] void failTaken(const Gang& gang, const std::string& how, bool isGanglines) {
  const std::string remedy =
      isGanglines ? fmt::format("remove it with `{}`", deleteCommandFor(gang)) : "delete it";
  throw Error({fmt::format("{}; {}, or choose another name", how, remedy)}, Error::Cause::cluster);
}

/// The run of the workload, loose pod or record that has the gang's name.
std::string runOfOwner(const Json& owner, const Stamp& asked, const Gang& gang) {
  const bool isItself = ObjectId::of(owner) == workloadOf(gang) || isApplicationRecord(owner);
  const std::string exists = (isItself ? "" : ObjectId::of(owner).display() + " ") + "already exists";
  const auto stamp = readStamp(owner);
  const bool isStamped = find(owner, FieldPath::annotation(keys::submitted)) != nullptr;
  if (isStamped && (!stamp || (isApplicationRecord(owner) && !readApplicationState(owner)))) {
    failTaken(gang, exists + " in a format that this gangline cannot read; upgrade gangline", false);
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

void judgeProgress(RunState& state, const ObservedGang& observed, const Gang& gang, const Kinds& kinds) {
  int present = 0;
  int ended = 0;
  bool isAnyBound = false;
  bool isAnyLeaving = false;
  bool isSealed = false;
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
    }
  }
  const bool isComplete = observed.hiddenKinds.empty();
  const bool hasMinimum = present >= std::max(gang.separatePods ? gang.members() : 1, 1);
  state.isLaunched = isSealed || ended > 0 || (isAnyLeaving && present > 0);
  state.hasStarted = state.isLaunched || hasMinimum || isAnyBound;
  state.hasEnded = ended == present && (hasMinimum || (isSealed && isComplete && gang.replicas() > 0));
  if (isComplete) state.present = present;
}

}  // namespace

RunState runStateOf(const ObservedGang& observed, const Stamp& asked, const Gang& gang, const Kinds& kinds) {
  RunState state;
  std::set<std::string_view> liveUids;
  for (const auto& [id, owner] : observed.objects) {
    if (isAddedFor(owner, gang)) continue;
    state.objects[id] = isTerminating(owner) ? Standing::departing : Standing::current;
    if (isTerminating(owner)) continue;
    const std::string run = runOfOwner(owner, asked, gang);
    if (!liveUids.empty() && run != state.run) {
      failTaken(gang, "its pods exist, from two different runs", true);
    }
    state.run = run;
    state.isPooled = isPooledRecord(owner);
    liveUids.insert(uidOf(owner));
  }
  for (const auto& [id, object] : observed.objects) {
    if (state.objects.contains(id)) continue;
    const auto stamp = readStamp(object);
    if (isTerminating(object) || hasLostOwners(object, liveUids, gang)) {
      state.objects[id] = Standing::departing;
    } else if (stamp && stamp->asksTheSameAs(asked) && (state.run.empty() || state.run == stamp->run)) {
      state.run = stamp->run;
      state.objects[id] = Standing::current;
    } else if (!stamp && isPod(object)) {
      failTaken(gang, "already exists, and `gangline submit` did not create it", true);
    } else if (stamp && !isPod(object) && observed.hiddenKinds.empty()) {
      state.objects[id] = Standing::abandoned;
    }
  }
  judgeProgress(state, observed, gang, kinds);
  return state;
}

}  // namespace gangline
