#include "status/gang_status.hpp"

#include <array>
#include <numeric>

#include "capacity/node_capacity.hpp"
#include "pipeline/identity.hpp"
#include "reconcile/marks.hpp"
#include "reconcile/minimum.hpp"
#include "reconcile/stamp.hpp"
#include "status/conditions.hpp"
#include "status/waits.hpp"

namespace gangline {
namespace {

using State = GangStatus::State;

void count(const Json& pod, bool isMember, RoleTally& role) {
  const PodStage stage = stageOfPod(pod);
  role.succeeded += stage == PodStage::succeeded ? 1 : 0;
  role.failed += stage == PodStage::failed ? 1 : 0;
  if (stage > PodStage::running) return;
  const auto add = [&](auto& counts) {
    ++counts.created;
    counts.bound += stage >= PodStage::bound ? 1 : 0;
    counts.running += stage == PodStage::running ? 1 : 0;
  };
  add(role);
  if (isMember) add(role.members);
}

ResourceList requestsOf(const Json& pod) {
  try {
    return requestsHeldBy(pod);
  } catch (const Error&) {
    return {};
  }
}

void countPods(RoleTally& tally, const LiveGang& live) {
  // A service's pods are rolled: the newest has the size to come, and one that is leaving has a successor.
  const bool rolls = live.gang.lifetime == Lifetime::service;
  int leaving = 0;
  for (const Json& pod : live.pods) {
    if (roleOfPod(pod) != tally.name && live.gang.roles.size() > 1) continue;
    count(pod, isInGroup(pod, live.gang.group), tally);
    const PodStage stage = stageOfPod(pod);
    if (stage <= PodStage::running) {
      tally.size = largerOf(rolls ? ResourceList() : tally.size, requestsOf(pod));
    }
    leaving += stage == PodStage::leaving && isBound(pod) ? 1 : 0;
  }
  if (rolls && tally.members.created == tally.members.bound) {
    tally.members.bound = tally.members.created += leaving;
  }
}

RoleTally tallyOf(const Role& role, const Evidence& evidence) {
  const LiveGang& live = evidence.live;
  RoleTally tally{role.name, role.replicas, role.minAvailable};
  countPods(tally, live);
  if (tally.created == 0) tally.size = role.size.requests;
  if (const auto seats = evidence.diagnosis.roles.find(role.name);
      !live.isCounted && seats != evidence.diagnosis.roles.end()) {
    tally.needed = seats->second.minimum.value_or(tally.needed);
    tally.wanted = std::max(tally.wanted, tally.needed);
  }
  // Without a stated number of completions, each pod that is there or has succeeded is one piece of the work.
  Completions work = live.completions.value_or(
      Completions{std::max(tally.needed, tally.members.created + tally.succeeded), 0});
  work.done = tally.succeeded = std::max(tally.succeeded, work.done);
  if (!live.hasEnded) tally.needed = remainingMinimum(tally.needed, work);
  return tally;
}

int sumOver(const std::vector<RoleTally>& roles, const std::function<int(const RoleTally&)>& of) {
  return std::accumulate(roles.begin(), roles.end(), 0,
                         [&](int sum, const RoleTally& role) { return sum + of(role); });
}

/// Where only pods were found, what they were submitted with, or else their group, says how many are needed.
std::optional<int> statedMinimum(const Evidence& evidence) {
  const LiveGang& live = evidence.live;
  if (live.isCounted) return std::nullopt;
  const auto stamp = live.pods.empty() ? std::nullopt : readStamp(live.pods.front());
  return stamp ? stamp->minimum : evidence.diagnosis.minimum;
}

State stateOf(const GangStatus& status, const Evidence& evidence) {
  const LiveGang& live = evidence.live;
  const auto sum = [&](const std::function<int(const RoleTally&)>& of) { return sumOver(status.roles, of); };
  if (live.hasEnded) {
    return std::ranges::count(live.pods, PodStage::leaving, stageOfPod) > 0 ? State::terminating
                                                                            : State::ended;
  }
  if (live.isTemplate) return State::idle;
  if (!live.unseen.empty()) return State::unknown;
  if (live.isOrphan) return State::waiting;
  const int created = sum([](const RoleTally& role) { return role.members.created; });
  const int bound = sum([](const RoleTally& role) { return role.members.bound; });
  if (status.needed == 0 && created == 0) return State::idle;
  if (status.bound >= status.needed && bound > 0) {
    const int running = sum([](const RoleTally& role) { return role.members.running; });
    return running >= std::max(status.needed, 1) ? State::running : State::starting;
  }
  return bound == 0 ? State::waiting : State::partial;
}

/// Its first pods have nodes, and nothing stands in the way of those that they bring.
bool isBringingTheRest(const GangStatus& status, const Gang& gang) {
  return status.state == State::partial && gang.minMember() < gang.members() &&
         status.bound >= gang.minMember() && status.wait &&
         (status.wait->cause == Wait::Cause::unseen || status.wait->cause == Wait::Cause::unknown);
}

}  // namespace

std::string_view nameOf(State state) {
  constexpr std::array names = {"waiting", "partial",     "starting", "running", "suspended",
                                "idle",    "terminating", "ended",    "unknown", "gone"};
  return names.at(static_cast<std::size_t>(state));
}

std::string_view nameOf(Condition::Sort sort) {
  constexpr std::array names = {"bound-in-part", "unqueued", "other-scheduler", "larger-than-reserved",
                                "not-held"};
  return names.at(static_cast<std::size_t>(sort));
}

GangStatus assess(const Evidence& evidence) {
  const LiveGang& live = evidence.live;
  const Gang& gang = live.gang;
  const Diagnosis& diagnosis = evidence.diagnosis;
  GangStatus status{workloadOf(gang), live.scheduler, diagnosis.queue.empty() ? gang.queue : diagnosis.queue,
                    gang.group, live.created};
  status.unseen = evidence.unseen;
  for (const Role& role : gang.roles) status.roles.push_back(tallyOf(role, evidence));
  const auto sum = [&](const std::function<int(const RoleTally&)>& of) { return sumOver(status.roles, of); };
  status.needed = sum([](const RoleTally& role) { return role.needed; });
  status.bound = sum([](const RoleTally& role) { return std::min(role.members.bound, role.needed); });
  if (const auto stated = statedMinimum(evidence)) {
    status.needed =
        remainingMinimum(*stated, {*stated, sum([](const RoleTally& role) { return role.succeeded; })});
    status.bound = std::min(sum([](const RoleTally& role) { return role.members.bound; }), status.needed);
    if (status.roles.size() == 1) status.roles.front().needed = status.needed;
  }

  status.state = stateOf(status, evidence);
  status.wait = waitOf(status, evidence);
  if (isBringingTheRest(status, gang)) {
    status.state = State::starting;
    status.wait.reset();
  }
  if (status.state == State::waiting && status.wait && status.wait->cause == Wait::Cause::suspended) {
    status.state = State::suspended;
  }
  if (!live.hasEnded && !live.isTemplate) status.conditions = conditionsOf(status, evidence);
  return status;
}

}  // namespace gangline
