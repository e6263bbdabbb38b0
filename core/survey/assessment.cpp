#include "survey/assessment.hpp"

#include <array>
#include <numeric>

#include "capacity/room.hpp"
#include "launch/live.hpp"
#include "launch/stamp.hpp"
#include "pipeline/identity.hpp"
#include "survey/flaws.hpp"
#include "survey/waits.hpp"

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

RoleTally tallyOf(const Role& role, const Hearing& hearing) {
  const LiveGang& live = hearing.live;
  RoleTally tally{role.name, role.replicas, role.minAvailable};
  for (const Json& pod : live.pods) {
    if (roleOfPod(pod) != role.name && live.gang.roles.size() > 1) continue;
    count(pod, isInGroup(pod, live.gang.group), tally);
    if (stageOfPod(pod) <= PodStage::running) tally.size = largerOf(std::move(tally.size), requestsOf(pod));
  }
  if (tally.created == 0) tally.size = role.size.requests;
  if (const auto seats = hearing.testimony.roles.find(role.name);
      !live.isCounted && seats != hearing.testimony.roles.end()) {
    tally.needed = seats->second.minimum.value_or(tally.needed);
    tally.wanted = std::max(tally.wanted, tally.needed);
  }
  // Work that is done needs no pod, unless further work has taken its place.
  if (!live.hasEnded)
    tally.needed = std::min(tally.needed, std::max(tally.members.created, tally.needed - tally.succeeded));
  return tally;
}

int sumOver(const std::vector<RoleTally>& roles, const std::function<int(const RoleTally&)>& of) {
  return std::accumulate(roles.begin(), roles.end(), 0,
                         [&](int sum, const RoleTally& role) { return sum + of(role); });
}

/// Where only pods were found, what they were submitted with, or else their group, says how many are needed.
std::optional<int> statedMinimum(const Hearing& hearing) {
  const LiveGang& live = hearing.live;
  if (live.isCounted) return std::nullopt;
  const auto stamp = live.pods.empty() ? std::nullopt : readStamp(live.pods.front());
  return stamp ? stamp->minimum : hearing.testimony.minimum;
}

State stateOf(const GangStatus& status, const Hearing& hearing) {
  const LiveGang& live = hearing.live;
  const auto sum = [&](const std::function<int(const RoleTally&)>& of) { return sumOver(status.roles, of); };
  if (live.hasEnded) return State::ended;
  if (live.isTemplate) return State::idle;
  if (!live.arePodsSeen) return State::unknown;
  if (live.isOrphan) return State::waiting;
  const int created = sum([](const RoleTally& role) { return role.members.created; });
  const int bound = sum([](const RoleTally& role) { return role.members.bound; });
  if (status.needed == 0 && created == 0) return State::idle;
  if (status.bound >= status.needed && bound > 0) {
    const int running = sum([](const RoleTally& role) { return role.members.running; });
    return running >= std::max(status.needed, 1) ? State::running : State::starting;
  }
  if (bound == 0) return State::waiting;
  // The first pods have nodes, and have yet to bring the others.
  const bool isFirstWave =
      bound == created && bound >= live.gang.minMember() && live.gang.minMember() < live.gang.members();
  return isFirstWave ? State::starting : State::partial;
}

}  // namespace

std::string_view nameOf(State state) {
  constexpr std::array names = {"waiting", "partial", "starting", "running", "suspended",
                                "idle",    "ended",   "unknown",  "gone"};
  return names.at(static_cast<std::size_t>(state));
}

std::string_view nameOf(Flaw::Sort sort) {
  constexpr std::array names = {"bound-in-part", "unqueued", "other-scheduler", "larger-than-reserved",
                                "not-held"};
  return names.at(static_cast<std::size_t>(sort));
}

GangStatus assess(const Hearing& hearing) {
  const LiveGang& live = hearing.live;
  const Gang& gang = live.gang;
  const Testimony& testimony = hearing.testimony;
  GangStatus status{workloadOf(gang), live.scheduler, testimony.queue.empty() ? gang.queue : testimony.queue,
                    gang.group, live.created};
  status.unseen = hearing.unseen;
  for (const Role& role : gang.roles) status.roles.push_back(tallyOf(role, hearing));
  const auto sum = [&](const std::function<int(const RoleTally&)>& of) { return sumOver(status.roles, of); };
  status.needed = sum([](const RoleTally& role) { return role.needed; });
  status.bound = sum([](const RoleTally& role) { return std::min(role.members.bound, role.needed); });
  if (const auto stated = statedMinimum(hearing)) {
    status.needed = std::max(*stated - sum([](const RoleTally& role) { return role.succeeded; }), 0);
    status.bound = std::min(sum([](const RoleTally& role) { return role.members.bound; }), status.needed);
    if (status.roles.size() == 1) status.roles.front().needed = status.needed;
  }

  status.state = stateOf(status, hearing);
  status.wait = waitOf(status, hearing);
  if (status.state == State::waiting && status.wait && status.wait->cause == Wait::Cause::suspended) {
    status.state = State::suspended;
  }
  if (!live.hasEnded && !live.isTemplate) status.flaws = flawsOf(status, hearing);
  return status;
}

std::string whyUnplaced(const Json& pod) {
  const Json* scheduled = find(pod, {"status", "conditions", FieldPath::where("type", "PodScheduled")});
  if (scheduled == nullptr || textAt(*scheduled, {"status"}) != "False") return "";
  const std::string_view message = textAt(*scheduled, {"message"});
  return std::string(message.empty() ? textAt(*scheduled, {"reason"}) : message);
}

}  // namespace gangline
