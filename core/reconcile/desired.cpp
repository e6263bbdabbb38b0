#include "reconcile/desired.hpp"

#include <algorithm>

#include "gangline/names.hpp"
#include "reconcile/joining.hpp"
#include "reconcile/marks.hpp"
#include "reconcile/release.hpp"

namespace gangline {
namespace {

using namespace std::chrono_literals;

/// Finished work is not run again, and its group does not take the queue's room again.
bool mayCreate(const DesiredObject& planned, const GangSpec& spec) {
  if (planned.stage > spec.lastStage) return false;
  if (!spec.run) return true;
  return !spec.run->hasEnded && !spec.run->isPooled &&
         !(spec.run->isLaunched && isWorkloadStage(planned.stage));
}

void holdObjects(GangSpec& spec, const ObservedGang& observed, DesiredGang& gang) {
  gang.owner = std::move(spec.owner);
  for (DesiredObject& planned : spec.objects) {
    const bool exists = spec.run ? spec.run->has(planned.id) : observed.objects.contains(planned.id);
    if (exists || mayCreate(planned, spec)) gang.objects.push_back(std::move(planned));
  }
}

void clearEarlierAttempts(const RunState& run, const ObservedGang& observed, DesiredGang& gang) {
  for (const auto& [id, standing] : run.objects) {
    const Json& object = observed.objects.at(id);
    if (standing == RunState::Standing::departing) gang.orphans.emplace(uidOf(object));
    // That attempt may be alive, and may have given the object an owner since it was read.
    if (standing == RunState::Standing::abandoned) markObsolete(object, gang).onlyIfUnchanged = true;
  }
}

void dropUnplanned(const ObservedGang& observed, DesiredGang& gang) {
  const auto isPodReference = [](const Json& owner) { return textAt(owner, {"kind"}) == "Pod"; };
  for (const auto& [id, object] : observed.objects) {
    // An object that a pod owns is for that pod alone, and goes with it.
    if (isPod(object) || isTerminating(object) || std::ranges::any_of(ownersOf(object), isPodReference)) {
      continue;
    }
    if (std::ranges::count(gang.objects, id, &DesiredObject::id) == 0) markObsolete(object, gang);
  }
}

/// A gate is lifted once the gang is sized, and in any case after the timeout.
std::vector<GatedPod> podsToUngate(const GangSpec& spec, Timestamp now) {
  std::vector<GatedPod> ready;
  std::ranges::copy_if(spec.gated, std::back_inserter(ready), [&](const GatedPod& gated) {
    return gated.whyUnsized.empty() || timeLeft(creationOf(gated.pod), spec.sizingTimeout, now) == 0s;
  });
  return ready;
}

/// No watch shows the ConfigMap that a pod waits for. It mostly comes within a second.
void lookAgainAtGates(const GangSpec& spec, Timestamp now, DesiredGang& gang) {
  if (gang.ungated.size() == spec.gated.size() && !gang.claim) return;
  for (const GatedPod& gated : spec.gated) {
    gang.result.requeueWithin(std::clamp<Duration>(Duration(now - creationOf(gated.pod)) / 10, 100ms, 3s));
  }
  gang.result.isUrgent = true;
}

}  // namespace

DesiredGang desired(GangSpec spec, const ObservedGang& observed, const PlannerConfig& config) {
  DesiredGang gang{.patches = std::move(spec.patches)};
  release(spec, observed, config, gang);
  gang.ungated = podsToUngate(spec, observed.time);
  // A gang whose size is not known yet holds nothing.
  if (!spec.gated.empty() && gang.ungated.empty()) spec.objects.clear();
  joinPods(spec, observed, config, gang);
  lookAgainAtGates(spec, observed.time, gang);
  if (spec.phase == GangSpec::Phase::active) {
    holdObjects(spec, observed, gang);
    if (spec.run) clearEarlierAttempts(*spec.run, observed, gang);
    if (spec.isPool) dropUnplanned(observed, gang);
  }
  return gang;
}

Duration timeLeft(Timestamp since, Duration span, Timestamp now) {
  return std::clamp<Duration>(since + 1s + span - now, 0s, span + 1s);
}

DesiredObject stampedObject(Json object, Stage stage, Stamp stamp) {
  stamp.stage = stage;
  writeStamp(object, stamp);
  return {ObjectId::of(object), stage, std::move(object)};
}

std::vector<DesiredObject> plannedObjects(const Plan& plan, const Stamp& stamp) {
  std::vector<DesiredObject> objects;
  const auto add = [&](Stage stage, const Json& object) {
    objects.push_back(stampedObject(object, stage, stamp));
  };
  for (const auto& object : plan.before) add(Stage::before, object);
  for (const auto& object : plan.workload) {
    const bool isSpare =
        plan.gang.separatePods && labelOf(object, keys::group) != asLabelValue(plan.gang.group);
    add(isSpare ? Stage::spares : Stage::workload, object);
  }
  for (const auto& object : plan.after) add(Stage::after, object);
  std::ranges::stable_sort(objects, {}, &DesiredObject::stage);
  return objects;
}

}  // namespace gangline
