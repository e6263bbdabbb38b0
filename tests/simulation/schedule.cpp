#include "simulation/schedule.hpp"

#include <algorithm>
#include <array>
#include <climits>

#include "pool/pool_reconciler.hpp"
#include "simulation/world.hpp"
#include "support/dice.hpp"

namespace gangline::test {
namespace {

using namespace std::chrono_literals;
using Growth = Resizing::Growth;
using Phase = PodState::Phase;
using Status = ActionResult::Status;

constexpr Duration requestTimeout = 10s;
constexpr Duration listEvery = 30s;

ScaleBounds randomBounds(Dice& dice) {
  constexpr std::array growths = {Growth::follow, Growth::follow, Growth::join, Growth::apart};
  ScaleBounds bounds{
      "w", {}, {.growth = growths.at(dice.below(growths.size())), .raisesOnceBound = dice.oneIn(3)}};
  if (bounds.resizing.growth == Growth::apart) bounds.resizing.whyNoShrink = "it cannot";
  for (const char* name : {"small", "large"}) {
    RoleRules& role = bounds.roles.emplace_back(RoleRules{.name = name, .initial = dice.between(0, 4)});
    role.least = dice.between(0, role.initial) / 2;
    role.most = dice.between(role.initial, 6);
    if (role.initial > 0 && dice.oneIn(4)) role.needed = dice.between(1, role.initial);
    if (dice.oneIn(2)) role.minAvailable = dice.between(0, role.working(role.initial));
  }
  return bounds;
}

template <typename Item>
Item takeAny(std::vector<Item>& items, Dice& dice) {
  std::swap(items[dice.below(items.size())], items.back());
  Item item = std::move(items.back());
  items.pop_back();
  return item;
}

/// A PoolReconciler, and what its caller knows.
struct Process {
  PoolReconciler reconciler;
  std::vector<PoolAction> unsent = {};
  std::vector<std::pair<PoolAction, ActionResult>> undelivered = {};
  std::vector<std::vector<PodState>> lateLists = {};
  std::set<std::string> started = {};
  std::set<std::string> ended = {};
  std::set<std::string> busy = {};
  std::set<std::string> confirmed = {};
  std::set<std::string> mayBeDeleted = {};
  Counts asked = {};  ///< The caller's counts, unless something else has changed them since.
  bool hasMissedScaling = false;
};

class Schedule {
 public:
  Schedule(unsigned seed, bool listsPeriodically, Tally& tally)
      : dice_(seed),
        listsPeriodically_(listsPeriodically),
        tally_(tally),
        bounds_(randomBounds(dice_)),
        world_(bounds_.resizing.growth),
        process_(startProcess(true)) {}

  void run() {
    for (int steps = dice_.between(40, 250); steps > 0; --steps) misbehave();
    calmDown();
  }

 private:
  Process startProcess(bool isLaunch) {
    Process process{PoolReconciler(bounds_, {.maxFailures = 1000, .listEvery = listEvery}, requestTimeout)};
    process.reconciler.start(world_.record, isLaunch);
    process.reconciler.onPodList(world_.list(), now_);
    world_.events.clear();
    return process;
  }

  void misbehave() {
    const std::size_t roll = dice_.below(100);
    if (roll < 45) {
      work(true);
    } else if (roll < 68) {
      for (int events = dice_.between(1, 4); events > 0; --events) deliverEvent();
    } else if (roll < 79) {
      for (const auto& pod : world_.list()) {
        if (dice_.oneIn(2)) world_.advance(pod.name);
      }
    } else if (roll < 82) {
      harmPod();
    } else if (roll < 92) {
      actAsCaller();
    } else if (roll < 99) {
      passTime(Duration(dice_.between(1, 12'000)));
    } else {
      restart();
    }
    checkWorkerEvents();
  }

  std::string anyPod() {
    const auto& pods = world_.pods();
    return pods.empty() ? ""
                        : std::next(pods.begin(), dice_.between(0, static_cast<int>(pods.size()) - 1))->first;
  }

  void harmPod() {
    const std::string pod = anyPod();
    if (pod.empty()) return;
    ++tally_["pods harmed"];
    const std::size_t harm = dice_.below(5);
    if (harm == 0) world_.vanish(pod);
    if (harm == 1) world_.remove(pod);
    if (harm == 2 || harm == 3) world_.end(pod, Phase::failed, harm == 3);
    if (harm == 4 && world_.pods().at(pod).phase == Phase::running) world_.end(pod, Phase::succeeded);
  }

  void deliverEvent() {
    if (!process_.lateLists.empty() && dice_.oneIn(4)) {
      ++tally_["lists late"];
      process_.reconciler.onPodList(takeAny(process_.lateLists, dice_), now_);
    }
    if (world_.events.empty()) return;
    const PodEvent event = takeAny(world_.events, dice_);
    if (dice_.oneIn(4)) {
      ++tally_["events dropped"];
      return;
    }
    if (dice_.oneIn(4)) {
      ++tally_["events repeated"];
      world_.events.push_back(event);
    }
    process_.reconciler.onPodEvent(event.pod, event.isGone, now_);
  }

  void actAsCaller() {
    PoolReconciler& reconciler = process_.reconciler;
    const std::vector<RoleStatus> roles = reconciler.status();
    const RoleStatus& role = roles[dice_.below(roles.size())];
    const std::string pod = anyPod();
    const std::size_t act = dice_.below(12);
    if (act < 3) {
      const int count = dice_.between(role.least, role.most);
      reconciler.want({{role.role, count}});
      process_.asked[role.role] = count;
      if (process_.hasMissedScaling) process_.asked.erase(role.role);
    } else if (act == 3 && role.role != "huge") {  // `gangline scale`
      world_.record.counts[role.role] = dice_.between(role.least, role.most);
      process_.asked.erase(role.role);
      process_.hasMissedScaling = true;
      if (dice_.oneIn(2)) reconciler.invalidateRecord();
    } else if (act == 4 && reconciler.release(pod)) {
      released_.insert(pod);
      process_.asked.clear();
    } else if (act == 5) {
      reconciler.addSize("huge", {"large", {}});
    } else if (act == 6 && reconciler.setBusy(pod, false)) {
      process_.busy.erase(pod);
    } else if (act > 6) {
      for (const auto& worker : process_.started) {
        if (!dice_.oneIn(2) || !reconciler.setBusy(worker, true)) continue;
        require(!process_.mayBeDeleted.contains(worker), "no work is given to a pod that may be deleted");
        process_.busy.insert(worker);
      }
    }
  }

  void checkWorkerEvents() {
    for (const Worker& worker : process_.reconciler.takeWorkerEvents()) {
      const bool isStart = worker.state == Worker::State::running;
      require(!process_.ended.contains(worker.name), "nothing is told of a worker after its end");
      require((isStart ? process_.started : process_.ended).insert(worker.name).second,
              "nothing is told twice");
    }
  }

  void passTime(Duration duration) {
    now_ += duration;
    std::erase_if(lateWrites_, [&](const auto& late) {
      if (late.second <= now_) world_.carryOut(late.first);
      return late.second <= now_;
    });
    if (now_ < nextList_ || !listsPeriodically_) return;
    nextList_ = now_ + listEvery;
    process_.lateLists.push_back(world_.list());
    process_.reconciler.invalidateRecord();
  }

  /// kill -9. The next process has to wait for the Lease.
  void restart() {
    ++tally_["restarts"];
    passTime(15s);
    process_ = startProcess(false);
    std::erase_if(released_, [&](const std::string& pod) { return world_.pods().contains(pod); });
  }

  /// Takes one small step of the pool's work. Returns false if the pool has nothing to do now.
  bool work(bool mayFail) {
    PoolReconciler& reconciler = process_.reconciler;
    auto& unsent = process_.unsent;
    auto& undelivered = process_.undelivered;
    if (!undelivered.empty() && (unsent.empty() || dice_.oneIn(2))) {
      const auto [action, result] = takeAny(undelivered, dice_);
      if (result.pod) process_.confirmed.insert(result.pod->name);
      reconciler.onResult(action, result, now_);
    } else if (!unsent.empty()) {
      PoolAction action = takeAny(unsent, dice_);
      ActionResult result = send(action, mayFail);
      undelivered.emplace_back(std::move(action), std::move(result));
    } else {
      Batch batch = reconciler.nextBatch(now_);
      dueAt_ = batch.dueAt;
      unsent = std::move(batch.actions);
      checkBatch();
      return !unsent.empty();
    }
    return true;
  }

  ActionResult send(const PoolAction& action, bool mayFail) {
    if (!mayFail || !dice_.oneIn(8)) return world_.carryOut(action);
    const std::size_t fault = dice_.below(4);
    ++tally_[fault == 0 ? "requests refused" : "requests in doubt"];
    if (fault == 1) world_.carryOut(action);
    const auto* removal = std::get_if<action::DeletePod>(&action);
    if (removal != nullptr && fault != 0) process_.mayBeDeleted.insert(removal->pod.name);
    if (fault == 2 && (removal != nullptr || std::holds_alternative<action::CreatePod>(action))) {
      ++tally_[removal != nullptr ? "deletes late" : "creates late"];
      lateWrites_.emplace_back(action, now_ + Duration(dice_.between(1, requestTimeout.count())));
    }
    return {fault == 0 ? Status::failed : Status::inDoubt};
  }

  void checkBatch() {
    if (process_.unsent.empty()) return;
    for (const RoleStatus& role : process_.reconciler.status()) {
      checkCreations(role);
      for (const PoolAction& action : process_.unsent) {
        const auto* removal = std::get_if<action::DeletePod>(&action);
        if (removal != nullptr && removal->pod.role == role.role) checkRemoval(*removal, role);
      }
    }
  }

  void checkCreations(const RoleStatus& role) const {
    const auto isOfRole = [&](const PoolAction& action) {
      const auto* creation = std::get_if<action::CreatePod>(&action);
      return creation != nullptr && creation->pod.role == role.role;
    };
    const auto asked = std::ranges::count_if(process_.unsent, isOfRole);
    const auto coming =
        std::ranges::count_if(lateWrites_, isOfRole, [](const auto& late) { return late.first; });
    const int work = role.role == "huge" ? INT_MAX : bounds_.role(role.role).needed.value_or(INT_MAX);
    const auto present = std::ranges::count_if(world_.pods(), [&](const auto& entry) {
      const PodState& pod = entry.second;
      // A standby pod may succeed, and leaves the others' work to be done.
      return pod.role == role.role && (World::isAlive(pod) || (isFinishedWork(pod) && pod.index < work));
    });
    require(asked == 0 || present + coming + asked <= role.wanted, "no surplus pod is created");
  }

  [[nodiscard]] bool isFinishedWork(const PodState& pod) const {
    return pod.phase == Phase::succeeded && !pod.isDeleted && !released_.contains(pod.name);
  }

  void checkRemoval(const action::DeletePod& removal, const RoleStatus& role) {
    const std::string& victim = removal.pod.name;
    if (removal.pod.phase > Phase::running || released_.contains(victim) ||
        process_.mayBeDeleted.contains(victim)) {
      return;
    }
    const bool isBusy = process_.busy.contains(victim);
    if (removal.endsItsGroup) {
      ++tally_["pods of an ended group taken"];
      require(!isBusy, "a group with a busy worker is not given up");
      return;
    }
    ++tally_[isBusy ? "busy workers taken" : "other workers taken"];
    require(!world_.isFixedMember(removal.pod), "no pod is taken that its group needs");
    const auto staying = std::ranges::count_if(process_.reconciler.workers(), [&](const Worker& worker) {
      return worker.role == role.role && worker.state <= Worker::State::running && !isBeingTaken(worker.name);
    });
    require(bounds_.resizing.growth != Growth::follow ||
                world_.group().minimum.at(role.role) <= std::max<long>(role.wanted, staying),
            "the minimum is lowered before pods go");
    for (const auto& [name, other] : world_.pods()) {
      if (other.role != role.role || !World::isAlive(other) || process_.busy.contains(name)) continue;
      require(!isBusy || !process_.started.contains(name), "no busy worker is taken while one is idle");
      const bool isPending = other.phase < Phase::running && process_.confirmed.contains(name);
      require(!process_.started.contains(victim) || !isPending || world_.isFixedMember(other) ||
                  isBeingTaken(name),
              "pending workers are taken first");
    }
  }

  [[nodiscard]] bool isBeingTaken(const std::string& pod) const {
    return std::ranges::any_of(process_.unsent, [&](const PoolAction& action) {
      const auto* removal = std::get_if<action::DeletePod>(&action);
      return removal != nullptr && removal->pod.name == pod;
    });
  }

  /// Nothing more goes wrong, but what was lost stays lost.
  void calmDown() {
    // A busy worker outlasts a shrink while an idle one has to stay.
    if (bounds_.resizing.growth == Growth::apart) {
      for (const auto& worker : std::exchange(process_.busy, {})) process_.reconciler.setBusy(worker, false);
    }
    const Deadline giveUp = now_ + 10min;
    for (Deadline rightSince = now_; now_ - rightSince <= listEvery;) {
      settle();
      const char* fault = whatIsWrong();
      require(fault == nullptr || now_ < giveUp, fault);
      passTime(std::clamp(std::chrono::ceil<Duration>(dueAt_ - now_), Duration(1), listEvery + 1ms));
      if (fault != nullptr) rightSince = now_;
    }
    settle();
    require(whatIsWrong() == nullptr, "it stays converged");
  }

  void settle() {
    int steps = 0;
    for (bool isStirring = true; isStirring;) {
      isStirring = false;
      for (auto& list : std::exchange(process_.lateLists, {})) process_.reconciler.onPodList(list, now_);
      while (!world_.events.empty()) {
        const PodEvent event = takeAny(world_.events, dice_);
        process_.reconciler.onPodEvent(event.pod, event.isGone, now_);
      }
      for (; work(false); checkWorkerEvents()) require(++steps < 2000, "it does not spin");
      for (const auto& pod : world_.list()) isStirring = world_.advance(pod.name) || isStirring;
      isStirring = isStirring || !world_.events.empty();
    }
  }

  /// nullptr if the cluster is as it should be.
  [[nodiscard]] const char* whatIsWrong() const {
    if (!world_.record.status || !lateWrites_.empty()) return "it converges: the record is written";
    for (const auto& [role, count] : process_.asked) {
      const int recorded =
          world_.record.counts.contains(role) ? world_.record.counts.at(role) : initialOf(role);
      if (recorded != count) return "it converges: the record has the wanted count";
    }
    const ScaleBounds bounds = bounds_.with(world_.record.sizes);
    for (const auto& role : bounds.roles) {
      if (const char* fault = whatIsWrongWith(role, world_.record.status->finished)) return fault;
    }
    return nullptr;
  }

  [[nodiscard]] int initialOf(const std::string& role) const {
    return role == "huge" ? 0 : bounds_.role(role).initial;
  }

  [[nodiscard]] const char* whatIsWrongWith(const RoleRules& role, Indices finished) const {
    const std::set<int>& done = finished[role.name];
    for (const int index : done) {
      require(world_.hasSucceeded(role.name, index), "only finished work counts as that");
    }
    bool hasSpare = false;
    for (const auto& [name, pod] : world_.pods()) {
      if (pod.role != role.name) continue;
      if (isFinishedWork(pod) && !done.contains(pod.index)) return "it converges: finished work is recorded";
      if (!World::isAlive(pod)) continue;
      if (pod.phase != Phase::running) return "it converges: every pod runs";
      if (released_.contains(name)) return "it converges: released workers are gone";
      hasSpare = hasSpare || !world_.isFixedMember(pod);
    }
    const auto stated = world_.record.counts.find(role.name);
    const int count = stated == world_.record.counts.end() ? role.initial : stated->second;
    const auto isWork = [&](int index) { return index < role.needed.value_or(INT_MAX); };
    const int work =
        std::max(role.needed.value_or(count) - static_cast<int>(std::ranges::count_if(done, isWork)), 0);
    const int wanted = work == 0 ? 0 : std::max(count - static_cast<int>(done.size()), work);
    const int alive = world_.alive(role.name);
    if (alive < wanted || (alive > wanted && hasSpare)) return "it converges: the count is the wanted one";
    const int minimum = std::min(role.minAvailable.value_or(work), work);
    if (bounds_.resizing.growth != Growth::follow) return nullptr;
    const auto recorded = world_.group().minimum.find(role.name);
    return recorded != world_.group().minimum.end() && recorded->second == minimum
               ? nullptr
               : "it converges: the group matches";
  }

  Dice dice_;
  bool listsPeriodically_;
  Tally& tally_;
  Deadline now_ = Deadline() + 1h;
  Deadline nextList_ = now_ + listEvery;
  Deadline dueAt_;
  ScaleBounds bounds_;
  World world_;
  std::vector<std::pair<PoolAction, Deadline>> lateWrites_;
  std::set<std::string> released_;
  Process process_;
};

}  // namespace

std::string runSchedule(unsigned seed, bool listsPeriodically, Tally& tally) {
  try {
    Schedule(seed, listsPeriodically, tally).run();
    return "";
  } catch (const Breach& breach) {
    return breach.what();
  }
}

}  // namespace gangline::test
