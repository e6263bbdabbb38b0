#include "pool/pool_controller.hpp"

#include <deque>

#include <fmt/core.h>

#include "kube/informer.hpp"
#include "kube/leader_election.hpp"
#include "manifest/text.hpp"
#include "pool/executor.hpp"
#include "reconcile/marks.hpp"
#include "system/parallel.hpp"

namespace gangline {
namespace {

using namespace std::chrono_literals;
using Outcome = PoolResult::Outcome;

Deadline now() { return std::chrono::steady_clock::now(); }

bool isTransient(const Error& error) {
  return error.cause() == Error::Cause::cluster && !hasReason(error, ApiError::Reason::denied);
}

class PoolController {
 public:
  PoolController(const PoolContext& context, const Json& record)
      : context_(context),
        shared_(context.shared),
        stop_(context.cluster.client.stop()),
        gang_(context.planner.key().workload.display()),
        record_(record),
        elector_(context.cluster.client, record, context.options.leaseDuration,
                 [this] { shared_.controller.enqueue({}); }) {}

  PoolResult run(bool isLaunch) {
    if (auto result = awaitLease()) return *result;
    const auto handBack = [](PoolController* self) {
      // While a create may still take effect, the next process has to wait for the Lease to run out.
      if (!self->shared_.lock()->hasPendingCreates()) self->elector_.handBack();
    };
    const std::unique_ptr<PoolController, decltype(handBack)> atEnd(this, handBack);
    return runAsLeader(isLaunch);
  }

 private:
  [[nodiscard]] PoolResult deleted() const { return {Outcome::deleted, gang_ + " was deleted"}; }

  void warn(std::string text) const {
    context_.cluster.reporter.warn({.message = std::move(text), .object = gang_});
  }

  void warnOfRetry(const std::string& topic, const std::exception& error) {
    if (throttle_.allows(topic)) warn(std::string(error.what()) + " (it is tried again)");
  }

  /// Returns nothing if the record is gone.
  [[nodiscard]] std::optional<Json> latestRecord() const {
    auto record = context_.cluster.client.until({}).getLike(record_);
    return record && uidOf(*record) == uidOf(record_) ? record : std::nullopt;
  }

  /// Repeats `work` through an outage, unless a right is missing or the pool is stopped.
  void retryThroughOutage(const std::function<void()>& work) {
    retry({250ms, 1s}, {}, [&] {
      try {
        work();
        return true;
      } catch (const Error& error) {
        if (!isTransient(error) || stop_.stop_requested()) throw;
        warnOfRetry("outage", error);
        return false;
      }
    });
  }

  /// Returns nothing once this process has the Lease, and a result if it gives up.
  std::optional<PoolResult> awaitLease() {
    const Duration term = context_.options.leaseDuration;
    const Duration pause = std::min<Duration>(term / 8, 500ms);
    std::optional<PoolResult> result;
    std::optional<Deadline> giveUp;
    std::string holder;
    retry({pause, pause}, {}, [&] {
      try {
        if (!latestRecord()) result = deleted();
        const auto other = result ? std::nullopt : elector_.tryToTake();
        if (!other) return true;
        if (std::exchange(holder, *other) != *other) {
          warn(holder + " has its Lease; this process takes over once that one has ended");
        }
      } catch (const Error& error) {
        // An API server that is starting denies everything.
        if (!isTransient(error) && holder.empty()) throw;
        warnOfRetry("lease", error);
      }
      // To remove everything, this process has to wait until a dead holder's Lease has run out.
      if (stop_.stop_requested() && !giveUp) giveUp = deadlineIn(context_.removesAll() ? term + pause : 0ms);
      if (giveUp && *giveUp <= now()) {
        result = {Outcome::left, gang_ + " is left to the process that has its Lease"};
      }
      return result.has_value();
    });
    return result;
  }

  PoolResult runAsLeader(bool isLaunch) {
    std::optional<Json> record;
    retryThroughOutage([&] { record = latestRecord(); });
    if (!record) return deleted();
    const PoolRecord stored = readPoolRecord(*record);
    shared_.lock()->start(stored, isLaunch);
    const int attempt = shared_.lock()->poolStatus().attempt;

    const ClusterContext& cluster = context_.cluster;
    const Client client =
        cluster.client.singleShot(LeaderElector::patienceFor(context_.options.leaseDuration))
            .guardedBy([this] {
              if (!mayAct()) throw ClusterError("its Lease was not renewed in time");
            });
    Executor executor({client, cluster.config, cluster.reporter, DryRun::none, std::to_string(attempt)},
                      context_.planner, *record, !context_.options.skipChecks);
    PoolResult result = runController(executor);
    shared_.lock()->close();

    const bool removesAll = result.outcome == Outcome::deleted || context_.removesAll();
    if (result.outcome == Outcome::superseded || (result.outcome == Outcome::left && !removesAll)) {
      return result;
    }
    retryThroughOutage([&] {
      executor.finish(removesAll ? GangSpec::Phase::deleted : GangSpec::Phase::ended, cluster.unstoppable());
    });
    shared_.lock()->onAllDeleted(now());
    notifyListener();
    if (result.outcome == Outcome::left) return {Outcome::stopped, gang_ + " is stopped, and removed"};
    return result;
  }

  Informer::Options podInformer(const Store& pods) {
    const GangKey& key = context_.planner.key();
    const auto onEvent = [this](const Informer::Event& event) {
      const bool isGone = event.after.is_null();
      const auto pod =
          event.isInitial ? std::nullopt : readPodState(isGone ? event.before : event.after, uidOf(record_));
      if (pod) shared_.change()->onPodEvent(*pod, isGone, now());
    };
    const auto onSync = [this, &pods] {
      std::vector<PodState> all;
      pods.list({}, [&](const Json& object) {
        if (auto pod = readPodState(object, uidOf(record_))) all.push_back(std::move(*pod));
      });
      shared_.change()->onPodList(std::move(all), now());
    };
    return {{"", "Pod", key.workload.namespaceName, key.selector()},
            trimmedToPodState,
            onEvent,
            onSync,
            context_.options.listEvery};
  }

  Informer::Options recordInformer(const Store& records, const Executor& executor) {
    const Store::Name name = Store::nameOf(record_);
    const auto check = [this, &records, &executor, name] {
      if (!executor.isLatest(records.get(name).object)) shared_.change()->invalidateRecord();
    };
    return {.list = {"", "ConfigMap", name.first, "", "metadata.name=" + name.second},
            .onEvent = [check](const Informer::Event& /*event*/) { check(); },
            .onSync = check,
            .watchTimeout = context_.options.listEvery};
  }

  [[nodiscard]] std::set<ObjectId> groupKinds() const {
    std::set<ObjectId> kinds;
    for (const auto& planned : context_.planner.launchedObjects()) {
      if (isSchedulersGroup(planned.object)) kinds.insert(planned.id.withoutName());
    }
    return kinds;
  }

  Informer::Options groupInformer(const ObjectId& kind) {
    const GangKey& key = context_.planner.key();
    return {.list = {kind.apiGroup, kind.kind, key.workload.namespaceName, key.selector()},
            .transform = identityOf,
            .onEvent =
                [this](const Informer::Event& event) {
                  if (event.after.is_null()) shared_.change()->invalidateGroup();
                },
            .watchTimeout = context_.options.listEvery};
  }

  PoolResult runController(Executor& executor) {
    Store pods;
    Store records;
    std::deque<Store> groups;
    const Client& client = context_.cluster.client;
    std::deque<Informer> informers;
    informers.emplace_back(client.until({}), pods, podInformer(pods));
    retryThroughOutage([&] { informers.front().list(); });
    informers.emplace_back(client, records, recordInformer(records, executor));
    for (const ObjectId& kind : groupKinds()) {
      informers.emplace_back(client, groups.emplace_back(), groupInformer(kind));
    }
    for (Informer& informer : informers) {
      informer.start([this](const std::exception& error) { warnOfRetry("watch", error); });
    }

    std::stop_source done;
    std::optional<PoolResult> result;

    const std::stop_callback onStop(stop_, [this] { shared_.controller.enqueue({}); });
    // A failed request is an ActionResult and does not throw, so an exception ends the pool.
    shared_.controller.run(1, done.get_token(), [&](std::monostate /*key*/) {
      notifyListener();
      result = finalResult(executor);
      if (result) done.request_stop();
      return result ? Result() : sendNextBatch(executor);
    });
    for (Informer& informer : informers) informer.stop();
    return result.value_or(PoolResult());
  }

  /// The Lease has been this process's ever since the last batch was decided.
  [[nodiscard]] bool mayAct() const { return tenure_ && elector_.tenure() == tenure_; }

  Result sendNextBatch(Executor& executor) {
    const std::optional<int> tenure = elector_.tenure();
    if (!tenure) {
      const std::string trouble = elector_.trouble();
      if (!trouble.empty() && throttle_.allows("lease")) {
        warn("nothing is done until its Lease is renewed: " + trouble);
      }
      return {};
    }
    // Another process may have held the Lease in between, and changed the record.
    if (std::exchange(tenure_, tenure) != tenure) shared_.lock()->invalidateRecord();
    const Batch batch = shared_.lock()->nextBatch(now());
    // Two requests are left free for the Lease.
    forEachOnThreads(batch.actions.size(), parallelRequests - 2, [&](std::size_t i) {
      const ActionResult result = execute(batch.actions[i], executor);
      shared_.lock()->onResult(batch.actions[i], result, now());
    });
    return {batch.actions.empty() ? timeUntil(batch.dueAt) : 0ms};
  }

  ActionResult execute(const PoolAction& action, Executor& executor) {
    if (stop_.stop_requested() || !mayAct()) return {ActionResult::Status::failed};
    try {
      return std::visit(executor, action);
    } catch (const Error& error) {
      if (!stop_.stop_requested()) warnOfRetry(batchKeyOf(action), error);
      const auto* apiError = dynamic_cast<const ApiError*>(&error);
      const bool isInDoubt = apiError != nullptr && apiError->leavesDoubt();
      return {isInDoubt ? ActionResult::Status::inDoubt : ActionResult::Status::failed};
    }
  }

  void notifyListener() {
    auto pool = shared_.lock();
    auto [workers, warnings, status] =
        std::tuple(pool->takeWorkerEvents(), pool->takeWarnings(), pool->status());
    pool.lock.unlock();  // The listener may call the pool.
    Reporter& reporter = context_.cluster.reporter;
    const PoolListener& listener = context_.listener;
    for (const auto& worker : workers) {
      reporter.tell(worker.state == Worker::State::running ? listener.onStart : listener.onEnd, worker);
    }
    for (auto& warning : warnings) warn(std::move(warning));
    if (std::exchange(status_, status) != status) reporter.tell(listener.onStatus, status);
  }

  /// Returns nothing while the pool goes on.
  std::optional<PoolResult> finalResult(const Executor& executor) {
    if (executor.isRecordGone()) return deleted();
    const std::string usurper = elector_.usurper();
    const auto pool = shared_.lock();
    if (!usurper.empty() || pool->isSuperseded()) {
      return PoolResult{Outcome::superseded,
                        gang_ + " was taken over by " + (usurper.empty() ? "another process" : usurper)};
    }
    if (pool->hasEnded() && !pool->hasPendingCreates()) return resultOf(pool->poolStatus());
    if (stop_.stop_requested()) return PoolResult{Outcome::left, gang_ + " stays, with its pods"};
    return std::nullopt;
  }

  [[nodiscard]] PoolResult resultOf(const PoolStatus& status) const {
    if (status.result == PoolStatus::Result::succeeded) return {Outcome::succeeded, gang_ + " has succeeded"};
    return {Outcome::failed, fmt::format("{} has spent its failure budget, with {}", gang_,
                                         counted(static_cast<std::size_t>(status.failures), "failed pod"))};
  }

  const PoolContext& context_;
  SharedReconciler& shared_;
  std::stop_token stop_;
  std::string gang_;
  const Json& record_;
  Throttle throttle_;
  std::vector<RoleStatus> status_;
  std::optional<int> tenure_;
  LeaderElector elector_;
};

}  // namespace

PoolResult runPool(const PoolContext& context, const Json& record, bool isLaunch) {
  return PoolController(context, record).run(isLaunch);
}

}  // namespace gangline
