#include "pool/shift.hpp"

#include <fmt/core.h>

#include "cluster/lease.hpp"
#include "manifest/text.hpp"
#include "pool/errands.hpp"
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
        stop_(shift.site.client.stop()),
        gang_("Application/" + shift.blueprint.terms().application),
        record_(record),
        troubles_(shift.site.reporter, gang_),
        lease_(shift.site.client, record, shift.options.leaseDuration,
               [this] { desk_.tell([](Keeper&) {}); }) {}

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
    auto record = shift_.site.client.until({}).getLike(record_);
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
          shift_.site.reporter.warn(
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
    if (desk_.use([](const Keeper& keeper) { return keeper.isQuiet(); })) lease_.handBack();
  }

  PoolResult keepAndClear(bool isLaunch) {
    std::optional<Json> record;
    rideOut([&] { record = latestRecord(); });
    if (!record) return deleted();
    const Account account = readAccount(*record);
    const int attempt = desk_.use([&](Keeper& keeper) {
      keeper.begin(account, isLaunch);
      return keeper.ledger().attempt;
    });
    const Site& site = shift_.site;
    const Client client =
        site.client.singleShot(Lease::patienceFor(shift_.options.leaseDuration)).guardedBy([this] {
          if (!mayAct()) throw Error({"its Lease was not renewed in time"}, Error::Cause::cluster);
        });
    Errands errands({client, site.toolbox, site.reporter, DryRun::none, std::to_string(attempt)},
                    shift_.blueprint, *record, !shift_.options.skipChecks);
    PoolResult result = keep(errands);
    desk_.use([](Keeper& keeper) { keeper.close(); });

    const bool removesAll = result.outcome == Outcome::deleted || shift_.removesAll();
    if (result.outcome == Outcome::superseded || (result.outcome == Outcome::left && !removesAll)) {
      return result;
    }
    rideOut([&] {
      errands.clear(removesAll ? Errands::Clearance::all : Errands::Clearance::group, site.unstoppable());
    });
    desk_.use([](Keeper& keeper) { keeper.dismissAll(now()); });
    tellNews();
    if (result.outcome == Outcome::left) return {Outcome::stopped, gang_ + " is stopped, and removed"};
    return result;
  }

  /// On what the Keeper knew when it made the last wave.
  [[nodiscard]] bool mayAct() const { return tenure_ && lease_.tenure() == tenure_; }

  Wave nextWave() {
    const std::optional<int> tenure = lease_.tenure();
    if (!tenure) {
      const std::string trouble = lease_.trouble();
      if (!trouble.empty()) {
        troubles_.report("lease", "nothing is done until its Lease is renewed: " + trouble);
      }
      return {};
    }
    const bool mayBeOvertaken = std::exchange(tenure_, tenure) != tenure;
    return desk_.use([&](Keeper& keeper) {
      if (mayBeOvertaken) keeper.questionRecord();
      return keeper.next(now());
    });
  }

  [[nodiscard]] Lookout::Reports reportsFor(const Errands& errands) {
    return {
        [this](const std::vector<PodState>& pods) {
          desk_.tell([&](Keeper& keeper) { keeper.seeList(pods, now()); });
        },
        [this](const PodState& pod, bool isGone) {
          desk_.tell([&](Keeper& keeper) { keeper.see(pod, isGone, now()); });
        },
        [this, &errands](const Json* record) {
          if (record == nullptr || !errands.knows(*record)) {
            desk_.tell([](Keeper& keeper) { keeper.questionRecord(); });
          }
        },
        [this](const std::exception& error) { troubles_.report("watch", error.what()); },
    };
  }

  PoolResult keep(Errands& errands) {
    std::optional<Lookout> lookout;
    rideOut([&] {
      lookout.emplace(shift_.site.client.until({}), shift_.blueprint.terms().application, record_,
                      shift_.options.listEvery, reportsFor(errands));
    });
    for (;;) {
      tellNews();
      if (auto result = ending(errands)) return *result;
      const Wave wave = nextWave();
      // Some turns are left for the Lease.
      forEachOnThreads(wave.errands.size(), parallelRequests - 2, [&](std::size_t i) {
        const Answer answer = attempt(wave.errands[i], errands);
        desk_.use([&](Keeper& keeper) { keeper.hear(wave.errands[i], answer, now()); });
      });
      if (wave.errands.empty()) desk_.awaitNews(wave.dueAt, stop_);
    }
  }

  Answer attempt(const Errand& errand, Errands& errands) {
    if (stop_.stop_requested() || !mayAct()) return {Answer::Verdict::failed};
    try {
      return std::visit(errands, errand);
    } catch (const Error& error) {
      if (!stop_.stop_requested()) troubles_.retrying(laneOf(errand), error);
      const auto* answer = dynamic_cast<const ApiError*>(&error);
      return {answer != nullptr && answer->leavesDoubt() ? Answer::Verdict::inDoubt
                                                         : Answer::Verdict::failed};
    }
  }

  void tellNews() {
    auto [workers, warnings, status] = desk_.use(
        [](Keeper& keeper) { return std::tuple(keeper.takeNews(), keeper.takeWarnings(), keeper.status()); });
    Reporter& reporter = shift_.site.reporter;
    for (const auto& worker : workers) {
      reporter.tell(worker.state == Worker::State::running ? shift_.listener.onStart : shift_.listener.onEnd,
                    worker);
    }
    for (auto& warning : warnings) reporter.warn({.message = std::move(warning), .object = gang_});
    if (std::exchange(status_, status) != status) reporter.tell(shift_.listener.onStatus, status);
  }

  std::optional<PoolResult> ending(const Errands& errands) {
    if (errands.isRecordGone()) return deleted();
    const std::string usurper = lease_.usurper();
    return desk_.use([&](const Keeper& keeper) -> std::optional<PoolResult> {
      if (!usurper.empty() || keeper.isSuperseded()) {
        return PoolResult{Outcome::superseded, fmt::format("{} was taken over by {}", gang_,
                                                           usurper.empty() ? "another process" : usurper)};
      }
      if (keeper.hasEnded() && keeper.isQuiet()) return resultOf(keeper);
      if (stop_.stop_requested()) return PoolResult{Outcome::left, gang_ + " stays, with its pods"};
      return std::nullopt;
    });
  }

  [[nodiscard]] PoolResult resultOf(const Keeper& keeper) const {
    const Ledger& ledger = keeper.ledger();
    if (ledger.result == Ledger::Result::succeeded) return {Outcome::succeeded, gang_ + " has succeeded"};
    return {Outcome::failed, fmt::format("{} has spent its failure budget, with {}", gang_,
                                         counted(static_cast<std::size_t>(ledger.failures), "failed pod"))};
  }

  const Shift& shift_;
  Desk& desk_;
  std::stop_token stop_;
  std::string gang_;
  const Json& record_;
  Troubles troubles_;
  std::vector<RoleStatus> status_;
  std::optional<int> tenure_;
  Lease lease_;
};

}  // namespace

PoolResult workShift(const Shift& shift, const Json& record, bool isLaunch) {
  return Watchkeeping(shift, record).run(isLaunch);
}

}  // namespace gangline
