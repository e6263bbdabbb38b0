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

  /// Empty once it is taken.
  std::optional<PoolResult> awaitLease() {
    for (std::string told;;) {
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
      } catch (const ApiError& error) {
        if (error.reason() != ApiError::Reason::noAnswer) throw;
        troubles_.report("lease", error.what());
      }
      if (!sleepFor(std::min<Duration>(shift_.options.leaseDuration / 8, 1s), stop_)) {
        return PoolResult{Outcome::left, gang_ + " is left to the process that has its Lease"};
      }
    }
  }

  /// While a create may yet take effect, the next process has to wait.
  void handBack() {
    if (desk_.use([](const Keeper& keeper) { return keeper.isQuiet(); })) lease_.handBack();
  }

  PoolResult keepAndClear(bool isLaunch) {
    const std::optional<Json> record = latestRecord();
    if (!record) return deleted();
    const Account account = readAccount(*record);
    const int attempt = desk_.use([&](Keeper& keeper) {
      keeper.begin(account, isLaunch);
      return keeper.ledger().attempt;
    });
    const Site& site = shift_.site;
    Errands errands({site.client.singleShot(Lease::patienceFor(shift_.options.leaseDuration)), site.toolbox,
                     site.reporter, DryRun::none, std::to_string(attempt)},
                    shift_.blueprint, *record, !shift_.options.skipChecks);
    PoolResult result = keep(errands);
    if (result.outcome == Outcome::superseded) return result;
    if (result.outcome == Outcome::deleted || shift_.removesAll()) {
      errands.clear(Errands::Clearance::all, site.unstoppable());
      if (result.outcome == Outcome::left) result = {Outcome::stopped, gang_ + " is stopped, and removed"};
    } else if (result.outcome != Outcome::left) {
      errands.clear(Errands::Clearance::group, site.unstoppable());
    }
    return result;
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
          if (record == nullptr || !errands.knows(*record))
            desk_.tell([](Keeper& keeper) { keeper.questionRecord(); });
        },
        [this](const std::exception& error) { troubles_.report("watch", error.what()); },
    };
  }

  PoolResult keep(Errands& errands) {
    const Lookout lookout(shift_.site.client.until({}), shift_.blueprint.terms().application, record_,
                          shift_.options.listEvery, reportsFor(errands));
    for (;;) {
      tellNews();
      if (auto result = ending(errands)) return *result;
      Wave wave;
      if (lease_.allowsRequests()) {
        wave = desk_.use([](Keeper& keeper) { return keeper.next(now()); });
      } else if (const std::string trouble = lease_.trouble(); !trouble.empty()) {
        troubles_.report("lease", "nothing is done until its Lease is renewed: " + trouble);
      }
      // Some turns are left for the Lease.
      forEachOnThreads(wave.errands.size(), parallelRequests - 2, [&](std::size_t i) {
        const Answer answer = attempt(wave.errands[i], errands);
        desk_.use([&](Keeper& keeper) { keeper.hear(wave.errands[i], answer, now()); });
      });
      if (wave.errands.empty()) desk_.awaitNews(wave.dueAt, stop_);
    }
  }

  Answer attempt(const Errand& errand, Errands& errands) {
    if (stop_.stop_requested() || !lease_.allowsRequests()) return {Answer::Verdict::failed};
    try {
      return std::visit(errands, errand);
    } catch (const Error& error) {
      if (!stop_.stop_requested())
        troubles_.report(laneOf(errand), std::string(error.what()) + " (it is tried again)");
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
  Lease lease_;
};

}  // namespace

PoolResult workShift(const Shift& shift, const Json& record, bool isLaunch) {
  return Watchkeeping(shift, record).run(isLaunch);
}

}  // namespace gangline
