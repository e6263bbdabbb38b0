#include "status/diagnosis.hpp"

#include <array>
#include <ranges>

#include "capacity/amounts.hpp"
#include "manifest/limits.hpp"
#include "reconcile/marks.hpp"

namespace gangline {
namespace {

constexpr std::array<std::string_view, 12> causeNames = {
    "queue-missing", "queue-closed", "over-quota", "no-room",   "too-few-pods", "group-missing",
    "gated",         "timed-out",    "unseen",     "suspended", "other",        "unknown"};

/// A gang may have thousands of pods, and a few tell it all.
Json samplesOf(const LiveGang& live) {
  Json samples = Json::array();
  std::vector<const Json*> members;
  for (const Json& pod : live.pods) {
    if (isInGroup(pod, live.gang.group) && stageOfPod(pod) != PodStage::leaving) members.push_back(&pod);
  }
  if (members.empty()) return samples;
  std::set<std::pair<std::string, PodStage>> sorts;
  std::set<const Json*> chosen = {members.front()};
  for (const Json* pod : members | std::views::reverse) {
    if (sorts.emplace(roleOfPod(*pod), stageOfPod(*pod)).second) chosen.insert(pod);
  }
  for (const Json* pod : chosen) samples.push_back(*pod);  // In the order of `live.pods`.
  return samples;
}

/// A later plugin may know more causes.
Wait readWait(const Field& wait) {
  const auto* known = std::ranges::find(causeNames, wait["cause"].requiredText());
  return {
      known == causeNames.end() ? Wait::Cause::other : static_cast<Wait::Cause>(known - causeNames.begin()),
      wait["message"].text(), wait["remedy"].text()};
}

Diagnosis readDiagnosis(const Field& answer) {
  Diagnosis diagnosis{.queue = answer["queue"].text(),
                      .minimum = answer["minimum"].count(0, INT32_MAX),
                      .unqueued = answer["unqueued"].text(),
                      .notHeld = answer["notHeld"].text()};
  if (answer["wait"]) diagnosis.wait = readWait(answer["wait"]);
  for (const Field& role : answer["roles"].members()) {
    Diagnosis::Seats& seats = diagnosis.roles[role.key()];
    seats.minimum = role["minimum"].count(0, limits::replicas);
    seats.held = role["held"].count(0, INT32_MAX).value_or(0);
    if (role["requests"]) seats.requests = resourcesIn(role["requests"].json());
  }
  for (const Field& share : answer["reserved"].elements()) {
    diagnosis.reserved = std::move(diagnosis.reserved) + capped(resourcesIn(share.json()));
  }
  return diagnosis;
}

}  // namespace

std::string_view nameOf(Wait::Cause cause) { return causeNames.at(static_cast<std::size_t>(cause)); }

PodStage stageOfPod(const Json& pod) {
  const std::string_view phase = textAt(pod, {"status", "phase"});
  if (phase == "Succeeded") return PodStage::succeeded;
  if (phase == "Failed") return PodStage::failed;
  if (isTerminating(pod)) return PodStage::leaving;
  if (!isBound(pod)) return PodStage::waiting;
  return phase == "Running" ? PodStage::running : PodStage::bound;
}

Diagnosis diagnose(const Scheduler& scheduler, const LiveGang& live, const Json& events,
                   const Informant& informant) {
  const auto counts = [&](const Json& pod) {
    return isInGroup(pod, live.gang.group) && stageOfPod(pod) < PodStage::failed;
  };
  Json request = {
      {"pods", samplesOf(live)}, {"podCount", std::ranges::count_if(live.pods, counts)}, {"events", events}};
  Diagnosis diagnosis;
  inquire(scheduler.step, "diagnose", live.gang, std::move(request), informant,
          [&](const Field& answer) { diagnosis = readDiagnosis(answer); });
  return diagnosis;
}

}  // namespace gangline
