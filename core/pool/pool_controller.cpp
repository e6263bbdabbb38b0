#include "pool/pool_controller.hpp"

#include <fmt/core.h>

#include "kube/leader_election.hpp"
#include "manifest/text.hpp"
#include "pool/executor.hpp"
#include "pool/lookout.hpp"
#include "system/parallel.hpp"

namespace gangline {
namespace {

using namespace std::chrono_literals;
using Outcome = PoolResult::Outcome;

Deadline now() { return std::chrono::steady_clock::now(); }

bool mayPass(const Error& error) {
  const auto* answer = dynamic_cast<const ApiError*>(&error);
  return error.cause() == Error::Cause::cluster &&
         (answer == nullptr || answer->reason() != ApiError::Reason::denied);
}

/// Warns of trouble that lasts, without a line for each attempt. For any thread.
class Troubles {
 public:
  Troubles(Reporter& reporter, std::string gang) : reporter_(reporter), gang_(std::move(gang)) {}

  void report(const std::string& topic, const std::string& text) {
    std::unique_lock lock(mutex_);
    Deadline& quietUntil = quietUntil_[topic];
    if (quietUntil > now()) return;
    quietUntil = deadlineIn(1min);
    lock.unlock();
    reporter_.warn({.message = text, .object = gang_});
  }

  void retrying(const std::string& topic, const Error& error) {
    report(topic, std::string(error.what()) + " (it is tried again)");
  }

 private:
  Reporter& reporter_;
  std::string gang_;
  std::mutex mutex_;
  std::map<std::string, Deadline> quietUntil_;
};

class Watchkeeping {
 public:
  Watchkeeping(const Shift& shift, const Json& record)
      : shift_(shift),
        desk_(shift.desk),
        stop_(shift.cluster.client.stop()),
        gang_("Application/" + shift.planner.bounds().application),
        record_(record),
        troubles_(shift.cluster.reporter, gang_),
        lease_(shift.cluster.client, record, shift.options.leaseDuration,
               [this] { desk_.tell([](PoolReconciler&) {}); }) {}

  PoolResult run(bool isLaunch) {
    if (auto result = awaitLease()) return *result;
    PoolResult result;
    try {
      result = keepAndClear(isLaunch);
    } catch (...) {
      handBack();
      throw;
    }
    handBack();
    return result;
  }

 private:
  [[nodiscard]] PoolResult deleted() const { return {Outcome::deleted, gang_ + " was deleted"}; }

  /// Empty if it is gone.
  [[nodiscard]] std::optional<Json> latestRecord() const {
    auto record = shift_.cluster.client.until({}).getLike(record_);
    return record && uidOf(*record) == uidOf(record_) ? record : std::nullopt;
  }

  /// Does `work` until the cluster lets it, unless a right is missing or the pool is stopped.
  void rideOut(const std::function<void()>& work) {
    for (;;) {
      try {
        work();
        return;
      } catch (const Error& error) {
        if (!mayPass(error) || stop_.stop_requested()) throw;
        troubles_.retrying("outage", error);
        sleepFor(1s, stop_);
      }
    }
  }

  /// Empty once it is taken.
  std::optional<PoolResult> awaitLease() {
    const Duration term = shift_.options.leaseDuration;
    const Duration pause = std::min<Duration>(term / 8, 1s);
    std::optional<Deadline> giveUp;
    for (std::string told;; sleepFor(pause, giveUp ? std::stop_token() : stop_)) {
      try {
        if (!latestRecord()) return deleted();
        const auto holder = lease_.tryToTake();
        if (!holder) return std::nullopt;
        if (std::exchange(told, *holder) != *holder) {
          shift_.cluster.reporter.warn(
              {.message =
                   fmt::format("{} has its Lease; this process takes over once that one has ended", *holder),
               .object = gang_});
        }
      } catch (const Error& error) {
        // A server that is starting denies everything.
        if (!mayPass(error) && told.empty()) throw;
        troubles_.retrying("lease", error);
      }
      // To remove everything, it has to outwait a holder that has died.
      if (stop_.stop_requested() && !giveUp) giveUp = deadlineIn(shift_.removesAll() ? term + pause : 0ms);
      if (giveUp && *giveUp <= now()) {
        return PoolResult{Outcome::left, gang_ + " is left to the process that has its Lease"};
      }
    }
  }

  /// While a create may yet take effect, the next process has to wait.
  void handBack() {
    if (desk_.use([](const PoolReconciler& reconciler) { return reconciler.isQuiet(); })) lease_.handBack();
  }

  PoolResult keepAndClear(bool isLaunch) {
    std::optional<Json> record;
    rideOut([&] { record = latestRecord(); });
    if (!record) return deleted();
    const PoolRecord stored = readPoolRecord(*record);
    const int attempt = desk_.use([&](PoolReconciler& reconciler) {
      reconciler.begin(stored, isLaunch);
      return reconciler.poolStatus().attempt;
    });
    const ClusterContext& cluster = shift_.cluster;
    const Client client =
        cluster.client.singleShot(LeaderElector::patienceFor(shift_.options.leaseDuration)).guardedBy([this] {
          if (!mayAct()) throw Error({"its Lease was not renewed in time"}, Error::Cause::cluster);
        });
    Executor actions({client, cluster.config, cluster.reporter, DryRun::none, std::to_string(attempt)},
                     shift_.planner, *record, !shift_.options.skipChecks);
    PoolResult result = keep(actions);
    desk_.use([](PoolReconciler& reconciler) { reconciler.close(); });

    const bool removesAll = result.outcome == Outcome::deleted || shift_.removesAll();
    if (result.outcome == Outcome::superseded || (result.outcome == Outcome::left && !removesAll)) {
      return result;
    }
    rideOut([&] {
      actions.clear(removesAll ? Executor::Clearance::all : Executor::Clearance::group,
                    cluster.unstoppable());
    });
    desk_.use([](PoolReconciler& reconciler) { reconciler.dismissAll(now()); });
    tellNews();
    if (result.outcome == Outcome::left) return {Outcome::stopped, gang_ + " is stopped, and removed"};
    return result;
  }

  /// On what the PoolReconciler knew when it made the last wave.
  [[nodiscard]] bool mayAct() const { return tenure_ && lease_.tenure() == tenure_; }

  Batch nextBatch() {
    const std::optional<int> tenure = lease_.tenure();
    if (!tenure) {
      const std::string trouble = lease_.trouble();
      if (!trouble.empty()) {
        troubles_.report("lease", "nothing is done until its Lease is renewed: " + trouble);
      }
      return {};
    }
    const bool mayBeOvertaken = std::exchange(tenure_, tenure) != tenure;
    return desk_.use([&](PoolReconciler& reconciler) {
      if (mayBeOvertaken) reconciler.questionRecord();
      return reconciler.next(now());
    });
  }

  [[nodiscard]] Lookout::Reports reportsFor(const Executor& actions) {
    return {
        [this](const std::vector<PodState>& pods) {
          desk_.tell([&](PoolReconciler& reconciler) { reconciler.seeList(pods, now()); });
        },
        [this](const PodState& pod, bool isGone) {
          desk_.tell([&](PoolReconciler& reconciler) { reconciler.see(pod, isGone, now()); });
        },
        [this, &actions](const Json* record) {
          if (record == nullptr || !actions.knows(*record)) {
            desk_.tell([](PoolReconciler& reconciler) { reconciler.questionRecord(); });
          }
        },
        [this](const std::exception& error) { troubles_.report("watch", error.what()); },
    };
  }

  PoolResult keep(Executor& actions) {
    std::optional<Lookout> lookout;
    rideOut([&] {
      lookout.emplace(shift_.cluster.client.until({}), shift_.planner.bounds().application, record_,
                      shift_.options.listEvery, reportsFor(actions));
    });
    for (;;) {
      tellNews();
      if (auto result = ending(actions)) return *result;
      const Batch batch = nextBatch();
      // Some turns are left for the Lease.
      forEachOnThreads(batch.actions.size(), parallelRequests - 2, [&](std::size_t i) {
        const Answer answer = attempt(batch.actions[i], actions);
        desk_.use([&](PoolReconciler& reconciler) { reconciler.hear(batch.actions[i], answer, now()); });
      });
      if (batch.actions.empty()) desk_.awaitNews(batch.dueAt, stop_);
    }
  }

  Answer attempt(const PoolAction& action, Executor& actions) {
    if (stop_.stop_requested() || !mayAct()) return {Answer::Verdict::failed};
    try {
      return std::visit(actions, action);
    } catch (const Error& error) {
      if (!stop_.stop_requested()) troubles_.retrying(batchKeyOf(action), error);
      const auto* answer = dynamic_cast<const ApiError*>(&error);
      return {answer != nullptr && answer->leavesDoubt() ? Answer::Verdict::inDoubt
                                                         : Answer::Verdict::failed};
    }
  }

  void tellNews() {
    auto [workers, warnings, status] = desk_.use([](PoolReconciler& reconciler) {
      return std::tuple(reconciler.takeNews(), reconciler.takeWarnings(), reconciler.status());
    });
    Reporter& reporter = shift_.cluster.reporter;
    for (const auto& worker : workers) {
      reporter.tell(worker.state == Worker::State::running ? shift_.listener.onStart : shift_.listener.onEnd,
                    worker);
    }
    for (auto& warning : warnings) reporter.warn({.message = std::move(warning), .object = gang_});
    if (std::exchange(status_, status) != status) reporter.tell(shift_.listener.onStatus, status);
  }

  std::optional<PoolResult> ending(const Executor& actions) {
    if (actions.isRecordGone()) return deleted();
    const std::string usurper = lease_.usurper();
    return desk_.use([&](const PoolReconciler& reconciler) -> std::optional<PoolResult> {
      if (!usurper.empty() || reconciler.isSuperseded()) {
        return PoolResult{Outcome::superseded, fmt::format("{} was taken over by {}", gang_,
                                                           usurper.empty() ? "another process" : usurper)};
      }
      if (reconciler.hasEnded() && reconciler.isQuiet()) return resultOf(reconciler);
      if (stop_.stop_requested()) return PoolResult{Outcome::left, gang_ + " stays, with its pods"};
      return std::nullopt;
    });
  }

  [[nodiscard]] PoolResult resultOf(const PoolReconciler& reconciler) const {
    const PoolStatus& status = reconciler.poolStatus();
    if (status.result == PoolStatus::Result::succeeded) return {Outcome::succeeded, gang_ + " has succeeded"};
    return {Outcome::failed, fmt::format("{} has spent its failure budget, with {}", gang_,
                                         counted(static_cast<std::size_t>(status.failures), "failed pod"))};
  }

  const Shift& shift_;
  Desk& desk_;
  std::stop_token stop_;
  std::string gang_;
  const Json& record_;
  Troubles troubles_;
  std::vector<RoleStatus> status_;
  std::optional<int> tenure_;
  LeaderElector lease_;
};

}  // namespace

PoolResult workShift(const Shift& shift, const Json& record, bool isLaunch) {
  return Watchkeeping(shift, record).run(isLaunch);
}

}  // namespace gangline
