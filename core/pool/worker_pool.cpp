#include "gangline/worker_pool.hpp"

#include <atomic>

#include <fmt/core.h>

#include "kube/leader_election.hpp"
#include "pool/pool_controller.hpp"
#include "reconcile/application_record.hpp"
#include "reconcile/client_factory.hpp"
#include "resources/pod_size.hpp"
#include "submit/submission.hpp"

namespace gangline {
namespace {

using namespace std::chrono_literals;

PoolOptions checked(PoolOptions options) {
  if (options.maxFailures.value_or(0) < 0) throw Error({"the most failures must be 0 or more"});
  constexpr Duration year = 8760h;
  for (const auto& [name, value, least] :
       {std::tuple{"lease duration", options.leaseDuration, 1000ms},
        {"time between lists", options.listEvery, 1000ms},
        {"backoff", options.backoff, 1ms},
        {"time after which failures are forgiven", options.forgiveAfter, 0ms}}) {
    if (value >= least && value <= year) continue;
    throw Error({fmt::format("the {} must be {}s or more, and a year at most", name,
                             std::chrono::duration<double>(least).count())});
  }
  return options;
}

Input inputOfOneApplication(std::vector<Source> sources, const ClientFactory& factory) {
  Input input = readInputGangs(std::move(sources), factory);
  for (const auto& gang : input.gangs) {
    if (gang.workload().createsPods) continue;
    throw gang.origin().error(
        "is no Application, so its pods are not gangline's to keep; use `gangline submit`");
  }
  if (input.gangs.size() > 1) {
    throw input.gangs[1].origin().error("is a second Application, and a pool keeps one; choose with -l");
  }
  input.gangs.front().isForPool = true;
  input.gangs.front().request.intake.workload.gang.elastic = true;
  return input;
}

Plan withoutPods(Plan plan) {
  plan.workload = {};
  for (auto& role : plan.gang.roles) role.pods = {role.pods.front()};
  return plan;
}

/// Each pod is created by a request of its own, so a progress bar would show nothing.
Listener withoutProgress(Listener listener) {
  listener.onProgress = nullptr;
  return listener;
}

}  // namespace

class WorkerPool::State {
 public:
  State(std::vector<Source> sources, const Options& options, PoolOptions pool, ClusterOptions cluster,
        PoolListener listener)
      : options_(checked(pool)),
        listener_(std::move(listener)),
        factory_(options, std::move(cluster), withoutProgress(listener_.cluster)),
        input_(inputOfOneApplication(std::move(sources), factory_)),
        planner(input_.gangs.front(), factory_.config()),
        shared(
            PoolReconciler(planner.bounds(), options_, LeaderElector::patienceFor(options_.leaseDuration))),
        plan(withoutPods(input_.gangs.front().draft)) {}

  PoolResult run(const std::stop_token& stop) {
    if (hasRun_.exchange(true)) throw Error({"a WorkerPool runs once; make another"});
    const std::stop_callback forwardStop(stop, [this] { halt_.request_stop(); });
    bool isLaunch = false;
    try {
      // A pool that must remove everything finishes its launch first, so that it finds all of it.
      isLaunch = launch(factory_.cluster(removesAll() ? std::stop_token() : stop));
    } catch (const Error& error) {
      if (error.cause() != Error::Cause::stopped) throw;
      return {PoolResult::Outcome::left, "it was interrupted before it began"};
    }
    return runPool({factory_.cluster(halt_.get_token()), shared, planner, options_, listener_,
                    [this] { return removesAll(); }},
                   record_, isLaunch);
  }

  void stop() {
    isStopping_ = true;
    halt_.request_stop();
  }

 private:
  [[nodiscard]] bool removesAll() const { return isStopping_ || options_.removeAtEnd; }

  /// Returns false if the Application existed already.
  bool launch(const ClusterContext& cluster) {
    const Origin origin = input_.gangs.front().origin();
    const SubmitOptions how{.strict = options_.strict, .skipChecks = options_.skipChecks};
    Submitted gang = std::move(submitAll(std::exchange(input_, {}), cluster, how).front());
    auto record = cluster.client.until({}).get(applicationRecordId(plan.gang.namespaceName, plan.gang.name));
    const auto stamp = record ? readStamp(*record) : std::nullopt;
    if (!record || !stamp) {
      throw Error(origin.warning("was deleted while it was being launched; run it again"),
                  Error::Cause::cluster);
    }
    planner.setLaunchedPlan(std::move(gang.plan), *stamp);
    record_ = std::move(*record);
    return gang.outcome == Submitted::Outcome::created;
  }

  PoolOptions options_;
  PoolListener listener_;
  ClientFactory factory_;
  Input input_;
  Json record_;
  std::atomic<bool> hasRun_ = false;
  std::atomic<bool> isStopping_ = false;
  std::stop_source halt_;

 public:
  PoolPlanner planner;
  SharedReconciler shared;
  const Plan plan;
};

WorkerPool::WorkerPool(std::vector<Source> sources, const Options& options, PoolOptions pool,
                       ClusterOptions cluster, PoolListener listener)
    : state_(std::make_unique<State>(std::move(sources), options, pool, std::move(cluster),
                                     std::move(listener))) {}

WorkerPool::~WorkerPool() = default;

PoolResult WorkerPool::run(const std::stop_token& stop) { return state_->run(stop); }
void WorkerPool::stop() { state_->stop(); }

void WorkerPool::want(const std::string& role, int count) { want(Counts{{role, count}}); }

void WorkerPool::want(const std::map<std::string, int>& counts) { state_->shared.change()->want(counts); }

void WorkerPool::addSize(const std::string& name, const std::string& role, const ResourceList& requests) {
  const Json resources = {{"requests", toJson(requests)}};
  const Origin origin = Origin::named("size " + name);
  checkResources(Field(resources, origin));
  state_->shared.change()->addSize(name, {role, requests});
}

bool WorkerPool::markBusy(const std::string& worker) {
  return state_->shared.change()->setBusy(worker, true);
}

void WorkerPool::markIdle(const std::string& worker) { state_->shared.change()->setBusy(worker, false); }

bool WorkerPool::release(const std::string& worker) { return state_->shared.change()->release(worker); }

std::vector<Worker> WorkerPool::workers() const { return state_->shared.lock()->workers(); }

std::vector<RoleStatus> WorkerPool::status() const { return state_->shared.lock()->status(); }

const Plan& WorkerPool::plan() const { return state_->plan; }
const Guarantee& WorkerPool::growth() const { return state_->planner.bounds().resizing.guarantee; }

}  // namespace gangline
