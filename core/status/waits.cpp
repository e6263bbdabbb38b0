#include <fmt/core.h>

#include "manifest/text.hpp"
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
                "if it was scaled down, render or submit it again, so that its group follows"};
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
                  fmt::format("the pod {} has the scheduling gate {}", ObjectId::of(pod).name, join(gates))};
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
            "`gangline gc` releases the group"};
  }
  // Once some pods have nodes, missing pods explain the wait better than a lack of room does.
  const std::optional<Wait>& reported = facts.diagnosis.wait;
  if (reported && (reported->cause != Cause::noRoom || status.bound == 0)) return *reported;
  if (live.gang.suspended && status.bound == 0) return {Cause::suspended, "it is suspended"};
  if (auto wait = waitForMissingPods(status, facts)) return *wait;
  if (reported) return *reported;
  if (auto wait = waitFromPodConditions(facts)) return *wait;
  return waitWithoutReason(facts);
}

std::string usualRemedy(Cause cause, const GangStatus& status) {
  switch (cause) {
    case Cause::queueMissing:
      return "create the queue, or delete the gang and submit it to another";
    case Cause::queueClosed:
      return "have the queue opened, or delete the gang and submit it to another";
    case Cause::overQuota:
      return "wait for other work in the queue to end, ask for less, or have the quota raised";
    case Cause::noRoom:
      return "wait for other pods to end, add nodes, or ask for less";
    case Cause::tooFewPods:
      return status.id.kind == "Application" || status.id.kind == "Pod"
                 ? "`gangline run` replaces an Application's lost pods; otherwise delete the gang, and "
                   "submit it again"
                 : fmt::format("see `kubectl describe {} -n {}`, and check that its controller is running",
                               status.id.reference(), status.id.namespaceName);
    case Cause::groupMissing:
      return "apply all that `gangline render` printed, or delete the gang and submit it again";
    case Cause::gated:
      return "whatever added the gate must remove it; check that it is running";
    case Cause::suspended:
      return "resume it; most kinds have a field `suspend` for that";
    case Cause::unknown:
      return "ask for the rights in templates/rbac/viewer.yaml, or add those kinds to the snapshot";
    default:
      return "";
  }
}

}  // namespace

std::optional<Wait> waitOf(const GangStatus& status, const GangFacts& facts) {
  const std::vector<Json>& pods = facts.live.pods;
  const bool neverStarted =
      status.state == State::ended && !pods.empty() && std::ranges::none_of(pods, isBound);
  std::optional<Wait> wait;
  if (status.state == State::waiting || status.state == State::partial) wait = causeOf(status, facts);
  if (status.state == State::unknown || neverStarted) wait = facts.diagnosis.wait;
  if (wait && wait->remedy.empty()) wait->remedy = usualRemedy(wait->cause, status);
  return wait;
}

}  // namespace gangline
