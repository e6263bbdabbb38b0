#include "status/diagnosis.hpp"

#include <array>
#include <ranges>

#include "capacity/amounts.hpp"
#include "manifest/limits.hpp"
#include "reconcile/marks.hpp"

namespace gangline {
namespace {

constexpr std::array<std::string_view, 13> causeNames = {"queue-missing",
                                                         "queue-closed",
                                                         "over-quota",
                                                         "no-room",
                                                         "too-few-pods",
                                                         "group-missing",
                                                         "gated",
                                                         "timed-out",
                                                         "unseen",
                                                         "suspended",
                                                         "other",
                                                         "unknown",
                                                         "priority-class-missing"};

/// A gang may have thousands of pods, so the plugin gets only the oldest pod, and the newest for each role
/// and stage. They stay in order of age.
Json samplesOf(const std::vector<const Json*>& pods) {
  Json samples = Json::array();
  std::set<std::pair<std::string, PodStage>> sampled;
  for (const Json* pod : pods | std::views::reverse) {
    if (sampled.emplace(roleOfPod(*pod), stageOfPod(*pod)).second || pod == pods.front()) {
      samples.push_back(*pod);
    }
  }
  std::ranges::reverse(samples.get_ref<Json::array_t&>());
  return samples;
}

/// A newer plugin may know more causes, which become `other`.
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
                      .notHeld = answer["notHeld"].text(),
                      .preemption = answer["preemption"].text()};
  if (answer["wait"]) diagnosis.wait = readWait(answer["wait"]);
  if (const Field quota = answer["quota"]) {
    diagnosis.quota = {quota["name"].requiredText(), resourcesIn(quota["limit"].json()),
                       resourcesIn(quota["used"].json())};
  }
  for (const Field& role : answer["roles"].members()) {
    Diagnosis::Reservation& reservation = diagnosis.roles[role.key()];
    reservation.minimum = role["minimum"].count(0, limits::replicas);
    reservation.held = role["held"].count(0, INT32_MAX).value_or(0);
    if (role["requests"]) reservation.requests = resourcesIn(role["requests"].json());
  }
  for (const Field& share : answer["reserved"].elements()) {
    diagnosis.reserved = std::move(diagnosis.reserved) + capped(resourcesIn(share.json()));
  }
  return diagnosis;
}

/// A gang waits for its scheduler only once the queueing plugin has admitted it.
void addAdmission(Diagnosis& placing, Diagnosis admission, const std::string& plugin) {
  if (admission.wait) {
    placing.wait = std::move(admission.wait);
    placing.wait->plugin = plugin;
  }
  placing.queue = std::move(admission.queue);
  placing.reserved = std::move(admission.reserved);
  for (const auto text : {&Diagnosis::unqueued, &Diagnosis::notHeld, &Diagnosis::preemption}) {
    if (!(admission.*text).empty()) placing.*text = std::move(admission.*text);
  }
}

}  // namespace

std::string_view nameOf(const Wait& wait) {
  return wait.isAfterPreemption ? "preempted" : causeNames.at(static_cast<std::size_t>(wait.cause));
}

Diagnosis diagnose(const Scheduler& scheduler, const LiveGang& live, const Json& events,
                   const Informant& informant) {
  std::vector<const Json*> members;
  for (const Json& pod : live.pods) {
    if (live.isMember(pod) && stageOfPod(pod) != PodStage::terminating) members.push_back(&pod);
  }
  const auto counts = [](const Json* pod) { return stageOfPod(*pod) != PodStage::failed; };
  const Json request = {
      {"pods", samplesOf(members)}, {"podCount", std::ranges::count_if(members, counts)}, {"events", events}};
  const auto ask = [&](const Scheduler& plugin) {
    Diagnosis own;
    inquire(plugin.step, "diagnose", live.gang, request, informant,
            [&](const Field& answer) { own = readDiagnosis(answer); });
    return own;
  };
  Diagnosis diagnosis = ask(scheduler.plugins().back());
  if (!scheduler.parts.empty())
    addAdmission(diagnosis, ask(scheduler.parts.front()), scheduler.parts.front().step.name);
  // A gang that is suspended, or whose first pod has yet to be served, is meant to have no group.
  const bool needsGroup = !live.awaitsGroup && !(live.gang.suspended && members.empty());
  if (!needsGroup && diagnosis.wait && diagnosis.wait->cause == Wait::Cause::groupMissing)
    diagnosis.wait.reset();
  return diagnosis;
}

}  // namespace gangline
