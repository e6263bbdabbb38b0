#include "status/gang_status.hpp"

#include <array>

#include "capacity/amounts.hpp"
#include "capacity/node_capacity.hpp"
#include "pipeline/identity.hpp"
#include "reconcile/marks.hpp"
#include "reconcile/minimum.hpp"
#include "reconcile/stamp.hpp"

namespace gangline {
namespace {

using State = GangStatus::State;

void add(PodCounts& sum, const PodCounts& counts) {
  sum = {sum.created + counts.created, sum.bound + counts.bound, sum.running + counts.running};
}

ResourceList requestsOf(const Json& pod) {
  try {
    return requestsHeldBy(pod);
  } catch (const Error&) {
    return {};
  }
}

void countPods(RoleSummary& role, const LiveGang& live) {
  // A service's pods are rolled: the newest has the future size, and a terminating pod has a successor.
  const bool rolls = live.gang.lifetime == Lifetime::service;
  int terminating = 0;
  for (const Json& pod : live.pods) {
    if (roleOfPod(pod) != role.name && live.gang.roles.size() > 1) continue;
    const PodStage stage = stageOfPod(pod);
    role.succeeded += stage == PodStage::succeeded ? 1 : 0;
    role.failed += stage == PodStage::failed ? 1 : 0;
    terminating += stage == PodStage::terminating && isBound(pod) ? 1 : 0;
    if (stage > PodStage::running) continue;
    const PodCounts one{1, stage >= PodStage::bound ? 1 : 0, stage == PodStage::running ? 1 : 0};
    add(role.pods, one);
    if (live.isMember(pod)) add(role.members, one);
    role.size = largerOf(rolls ? ResourceList() : role.size, requestsOf(pod));
  }
  if (rolls && role.members.created == role.members.bound) add(role.members, {terminating, terminating});
}

RoleSummary statusOfRole(const Role& role, const GangFacts& facts) {
  const LiveGang& live = facts.live;
  RoleSummary status{role.name, role.replicas, role.minAvailable};
  countPods(status, live);
  if (status.pods.created == 0) status.size = role.size.requests;
  if (!live.hasWorkload && !live.spansGroups) {
    status.needed = facts.diagnosis.reservationFor(role.name).minimum.value_or(status.needed);
    status.wanted = std::max(status.wanted, status.needed);
  }
  // Without a number of completions, each pod that exists or has succeeded is one piece of the work.
  Completions work = live.completions.value_or(
      Completions{std::max(status.needed, status.members.created + status.succeeded), 0});
  work.done = status.succeeded = std::max(status.succeeded, work.done);
  if (!live.hasEnded) status.needed = remainingMinimum(status.needed, work);
  return status;
}

/// A driver's group may have a minimum of one, and reserve for the pods that the driver creates. As many of
/// those are needed as exist and were reserved for. Returns 0 for a gang of another shape.
int laterPodsNeeded(GangStatus& status, const GangFacts& facts, int minimum) {
  if (status.roles.size() != 2 || facts.live.pods.empty()) return 0;
  const bool isInOrder = status.roles.front().name == roleOfPod(facts.live.pods.front());
  const RoleSummary& first = isInOrder ? status.roles.front() : status.roles.back();
  RoleSummary& later = isInOrder ? status.roles.back() : status.roles.front();
  if (minimum > first.members.created) return 0;
  const ResourceList rest = whatIsLeft(facts.diagnosis.reserved, first.size * minimum);
  later.needed = later.members.created;
  for (const auto& [name, amount] : later.size.amounts()) {
    const std::int64_t pods = amount > Quantity() ? thousandthsOf(rest.get(name)) / thousandthsOf(amount) : 0;
    if (pods > 0 && pods < later.needed) later.needed = static_cast<int>(pods);
  }
  return later.needed;
}

void addCounts(GangStatus& status, const GangFacts& facts) {
  const LiveGang& live = facts.live;
  int succeeded = 0;
  for (const Role& spec : live.gang.roles) {
    const RoleSummary& role = status.roles.emplace_back(statusOfRole(spec, facts));
    add(status.members, role.members);
    status.needed += role.needed;
    status.bound += std::min(role.members.bound, role.needed);
    succeeded += role.succeeded;
  }
  // Without a workload, the minimum is the one that the pods were submitted with, or else their group's.
  if (live.hasWorkload || live.spansGroups) return;
  const auto stamp = live.pods.empty() ? std::nullopt : readStamp(live.pods.front());
  const std::optional<int> minimum = stamp ? stamp->minimum : facts.diagnosis.minimum;
  if (!minimum) return;
  status.needed = remainingMinimum(*minimum, {*minimum, succeeded});
  if (!stamp) status.needed += laterPodsNeeded(status, facts, *minimum);
  status.bound = std::min(status.members.bound, status.needed);
  if (status.roles.size() == 1) status.roles.front().needed = status.needed;
}

State stateOf(const GangStatus& status, const LiveGang& live) {
  const bool hasTerminatingPods = std::ranges::count(live.pods, PodStage::terminating, stageOfPod) > 0;
  if (live.hasEnded) return hasTerminatingPods ? State::terminating : State::ended;
  if (live.isTemplate) return State::idle;
  if (!live.unseen.empty()) return State::unknown;
  if (live.isOrphan()) return State::waiting;
  if (status.needed == 0 && status.members.created == 0 && !live.gang.suspended) return State::idle;
  if (status.members.bound == 0) return State::waiting;
  if (status.bound < status.needed) return State::partial;
  return status.members.running >= std::max(status.needed, 1) ? State::running : State::starting;
}

/// The gang's first pods, such as a driver, have nodes, and nothing is known to block its later pods.
bool awaitsLaterPods(const GangStatus& status, const Gang& gang) {
  return status.state == State::partial && gang.minMember() < gang.members() &&
         status.bound >= gang.minMember() &&
         (status.waitsFor(Wait::Cause::unseen) || status.waitsFor(Wait::Cause::unknown));
}

}  // namespace

std::string_view nameOf(State state) {
  constexpr std::array names = {"waiting", "partial",     "starting", "running", "suspended",
                                "idle",    "terminating", "ended",    "unknown", "gone"};
  return names.at(static_cast<std::size_t>(state));
}

GangStatus assess(const GangFacts& facts) {
  const LiveGang& live = facts.live;
  const Gang& gang = live.gang;
  const std::string& queue = facts.diagnosis.queue.empty() ? gang.queue : facts.diagnosis.queue;
  GangStatus status{workloadOf(gang), live.scheduler, queue, live.awaitsGroup ? "" : gang.group,
                    live.created,     live.replica};
  status.unseen = facts.unseen;
  addCounts(status, facts);
  status.state = stateOf(status, live);
  status.wait = waitOf(status, facts);
  if (awaitsLaterPods(status, gang)) {
    status.state = State::starting;
    status.wait.reset();
  }
  if (status.state == State::waiting && status.waitsFor(Wait::Cause::suspended)) {
    status.state = State::suspended;
  }
  if (!live.hasEnded && !live.isTemplate) status.conditions = conditionsOf(status, facts);
  return status;
}

}  // namespace gangline
