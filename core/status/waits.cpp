#include <array>

#include <fmt/core.h>

#include "manifest/text.hpp"
#include "pipeline/queueing.hpp"
#include "status/advice.hpp"
#include "status/gang_status.hpp"

namespace gangline {
namespace {

using State = GangStatus::State;
using Cause = Wait::Cause;

std::string latestMessage(const Json& events, std::string_view reason) {
  std::string_view message;
  for (const Json& event : events) {
    if (textAt(event, {"reason"}) == reason) message = textAt(event, {"message"});
  }
  return std::string(message);
}

std::optional<Wait> waitForMissingPods(const GangStatus& status, const GangFacts& facts) {
  const LiveGang& live = facts.live;
  const int created = status.members.created;
  const std::string refusal = latestMessage(facts.events, "FailedCreate");
  // Later pods are created only once others run, so they count as missing only if they were refused.
  const bool hasLaterPods = live.gang.minMember() < live.gang.members();
  const int needed =
      hasLaterPods && refusal.empty() ? std::min(live.gang.minMember(), status.needed) : status.needed;
  const auto succeeded = static_cast<int>(std::ranges::count(live.pods, PodStage::succeeded, stageOfPod));
  const int held = hasLaterPods ? 0 : facts.diagnosis.minimum.value_or(0) - succeeded;
  if (created >= std::max(needed, held)) return std::nullopt;

  if (created >= needed) {
    return Wait{Cause::tooFewPods,
                fmt::format("its group waits for {} pods, and it has only {}", held, created),
                live.gang.served
                    ? "check that `gangline serve` is running, which lowers the group's minimum"
                    : "if it was scaled down, put the new count in its manifest, and " + howToChange(live)};
  }
  const std::string count = fmt::format("{} of the {} pods that it needs exist", created, needed);
  if (refusal.empty()) return Wait{Cause::tooFewPods, count};
  if (!isQuotaRefusal(refusal)) {
    return Wait{Cause::tooFewPods, count + ": " + refusal,
                "remove the cause; its controller then tries again"};
  }
  return Wait{Cause::overQuota, count + ": " + refusal,
              "wait for other pods in the namespace to end, ask for less, or have the ResourceQuota raised"};
}

/// The API server refuses a pod whose class is missing, and a queue may not even consider its workload.
std::optional<Wait> waitForPriorityClass(const GangStatus& status, const GangFacts& facts) {
  if (status.members.created >= status.needed) return std::nullopt;
  if (!facts.missingPriorityClass.empty()) {
    return Wait{Cause::priorityClassMissing, "there is no PriorityClass " + facts.missingPriorityClass};
  }
  const std::string refusal = latestMessage(facts.events, "FailedCreate");
  if (refusal.find("no PriorityClass with name") == npos) return std::nullopt;
  return Wait{Cause::priorityClassMissing, refusal};
}

std::optional<Wait> waitFromPodConditions(const GangFacts& facts) {
  std::string refusal;
  for (const Json& pod : facts.live.pods) {
    if (stageOfPod(pod) != PodStage::waiting || !facts.live.isMember(pod)) continue;
    std::vector<std::string> gates;
    for (const Json& gate : listAt(pod, {"spec", "schedulingGates"})) {
      gates.emplace_back(textAt(gate, {"name"}));
    }
    if (!gates.empty()) {
      return Wait{Cause::gated,
                  fmt::format("the pod {} has the scheduling gate {}", ObjectId::of(pod).name, join(gates)),
                  isGated(pod) ? "check that `gangline serve` is running, which removes the gate" : ""};
    }
    // A pod that would fit by itself may have the condition too. An unschedulable pod has the better message.
    const Json* scheduled = find(pod, {"status", "conditions", FieldPath::where("type", "PodScheduled")});
    if (scheduled == nullptr || textAt(*scheduled, {"status"}) != "False") continue;
    if (refusal.empty() || textAt(*scheduled, {"reason"}) == "Unschedulable") {
      refusal = textAt(*scheduled, {"message"});
    }
  }
  if (refusal.empty()) refusal = latestMessage(facts.events, "FailedScheduling");
  return refusal.empty() ? std::nullopt
                         : std::optional(Wait{Cause::noRoom, "the scheduler says: " + refusal});
}

std::optional<Wait> waitForFullQueue(const GangStatus& status, const Diagnosis& diagnosis) {
  if (!diagnosis.quota) return std::nullopt;
  ResourceList lacking;
  for (const RoleSummary& role : status.roles) {
    lacking = std::move(lacking) + role.size * std::max(role.needed - role.members.bound, 0);
  }
  const auto shortfall = shortfallOf(*diagnosis.quota, lacking);
  if (!shortfall) return std::nullopt;
  return Wait{Cause::overQuota, shortfall->text,
              shortfall->isPermanent ? "ask for less, or have the quota raised" : ""};
}

Wait waitWithoutReason(const GangFacts& facts) {
  if (!facts.unseen.empty()) {
    return {Cause::unknown, "its pods give no reason, and what else might was not seen"};
  }
  const auto& pods = facts.live.pods;
  const auto waiting = std::ranges::find(pods, PodStage::waiting, stageOfPod);
  const std::string_view name = waiting != pods.end() ? textAt(*waiting, {"spec", "schedulerName"}) : "";
  return {Cause::unseen, "no scheduler has said anything of its pods",
          fmt::format("if that lasts, check that the scheduler {} is running", inQuotes(name))};
}

Wait causeOf(const GangStatus& status, const GangFacts& facts) {
  const LiveGang& live = facts.live;
  if (live.isOrphan()) {
    return {Cause::tooFewPods,
            "there is only its group, which may hold capacity; its workload is gone, has moved, or is yet to "
            "come",
            fmt::format("`gangline gc -n {}` deletes the group, once it is older than --grace",
                        live.gang.namespaceName)};
  }
  if (live.gang.suspended && status.needed == 0) return {Cause::suspended, "it is suspended"};
  if (auto wait = waitForPriorityClass(status, facts)) return *wait;
  // Once some pods have nodes, missing pods explain the wait better than a lack of room does.
  const std::optional<Wait>& reported = facts.diagnosis.wait;
  if (reported && (reported->cause != Cause::noRoom || status.bound == 0)) return *reported;
  if (live.gang.suspended && status.bound == 0) return {Cause::suspended, "it is suspended"};
  if (auto wait = waitForMissingPods(status, facts)) return *wait;
  if (reported) return *reported;
  if (auto wait = waitFromPodConditions(facts)) {
    return wait->cause == Cause::noRoom ? waitForFullQueue(status, facts.diagnosis).value_or(*wait) : *wait;
  }
  return waitWithoutReason(facts);
}

/// `3 executor pods`, for the roles that lack nodes.
std::string lackingPodsOf(const GangStatus& status) {
  std::vector<std::string> parts;
  for (const RoleSummary& role : status.roles) {
    const int lacking = role.needed - role.members.bound;
    if (lacking > 0) parts.push_back(counted(static_cast<std::size_t>(lacking), role.name + " pod"));
  }
  return join(parts, " and ");
}

/// A preemption explains a wait only while the gang competes for room or quota, or its pods are being
/// replaced.
void notePreemption(Wait& wait, const GangFacts& facts) {
  const std::string& preemption = facts.diagnosis.preemption;
  constexpr std::array causes = {Cause::overQuota, Cause::noRoom, Cause::tooFewPods, Cause::unseen,
                                 Cause::unknown};
  if (preemption.empty() || std::ranges::count(causes, wait.cause) == 0) return;
  wait.isAfterPreemption = true;
  wait.message = preemption + "; " + wait.message;
  // Its controller is about to replace the pods.
  if (wait.cause == Cause::tooFewPods && !facts.live.gang.separatePods)
    wait.remedy = adviceFor(Cause::noRoom, facts.live);
}

void notePlugin(Wait& wait, const LiveGang& live) {
  const auto [queueing, placing] = SchedulerName::of(live.scheduler);
  constexpr std::array ofNeither = {Cause::suspended, Cause::tooFewPods, Cause::gated,
                                    Cause::priorityClassMissing, Cause::unknown};
  if (queueing.empty() || (wait.plugin.empty() && std::ranges::count(ofNeither, wait.cause) > 0)) return;
  if (wait.plugin.empty()) wait.plugin = placing;
  wait.message = fmt::format("it waits for {} to {} it: {}", wait.plugin,
                             wait.plugin == placing ? "place" : "admit", wait.message);
}

}  // namespace

std::optional<Wait> waitOf(const GangStatus& status, const GangFacts& facts) {
  const std::vector<Json>& pods = facts.live.pods;
  const bool neverStarted =
      status.state == State::ended && !pods.empty() && std::ranges::none_of(pods, isBound);
  std::optional<Wait> wait;
  if (status.state == State::waiting || status.state == State::partial) wait = causeOf(status, facts);
  if (status.state == State::unknown || neverStarted) wait = facts.diagnosis.wait;
  if (!wait) return wait;
  if (wait->remedy.empty()) wait->remedy = adviceFor(wait->cause, facts.live);
  if (status.state == State::partial && status.roles.size() > 1) {
    const std::string lacking = lackingPodsOf(status);
    if (!lacking.empty()) wait->message = fmt::format("waiting for {}: {}", lacking, wait->message);
  }
  std::ranges::replace(wait->message, '\n', ' ');  // A scheduler may give several lines.
  notePlugin(*wait, facts.live);
  notePreemption(*wait, facts);
  return wait;
}

}  // namespace gangline
