// The pool as a program uses it.

#include "gangline/worker_pool.hpp"

#include <future>
#include <mutex>
#include <thread>

#include "cluster/workers.hpp"
#include "manifest/text.hpp"

namespace gangline::test {
namespace {

using namespace std::chrono_literals;

Options optionsFor(const std::string& scheduler) {
  Options options;
  options.config = "/dev/null";
  options.scheduler = scheduler;
  options.queue = "team";
  options.pluginDirs = {buildPath("plugins")};
  return options;
}

/// A pool that runs for as long as this lives, and what it has told.
class Pooled {
 public:
  Pooled(const Sandbox& box, const std::string& manifest, const Options& options = optionsFor("volcano"))
      : pool({{"app.yaml", box.placed(manifest)}}, options, {.backoff = 20ms},
             {Cluster::shared().file("kubeconfig"), ""},
             {.onStart = [this](const Worker& worker) { note(worker); },
              .onEnd = [this](const Worker& worker) { note(worker); }}) {}
  Pooled(const Pooled&) = delete;
  Pooled& operator=(const Pooled&) = delete;
  ~Pooled() { leave_.request_stop(); }

  void start() {
    result_ = std::async(std::launch::async, [this] { return pool.run(leave_.get_token()); });
  }

  PoolResult::Outcome stop() {
    pool.stop();
    return result_.get().outcome;
  }

  /// `running removed`
  std::string historyOf(const std::string& worker) {
    const std::scoped_lock lock(mutex_);
    return join(history_[worker], " ");
  }

  WorkerPool pool;

 private:
  void note(const Worker& worker) {
    constexpr std::array states = {"pending", "running", "succeeded", "failed", "lost", "removed"};
    static_cast<void>(pool.status());  // A listener may use the pool.
    const std::scoped_lock lock(mutex_);
    history_[worker.name].emplace_back(states.at(static_cast<std::size_t>(worker.state)));
  }

  std::mutex mutex_;
  std::map<std::string, Words> history_;
  std::stop_source leave_;
  std::future<PoolResult> result_;
};

}  // namespace

TEST_CASE("pool: shrinking takes the pending, then the idle, then the busy, gracefully" * needsKubernetes()) {
  const Sandbox box;
  Pooled pooled(box, application({"name: r, replicas: 4"}));
  WorkerPool& pool = pooled.pool;
  pooled.start();
  REQUIRE_SOON(hostsIn(box), firstHosts(4));
  for (const char* worker : {"w-r-1", "w-r-2", "w-r-3"}) {
    bindToNode(box, worker);
    setPhase(box, worker, "Running");
    REQUIRE_SOON(pooled.historyOf(worker), "running");
  }
  REQUIRE(pool.markBusy("w-r-2"));
  REQUIRE(pool.markBusy("w-r-3"));

  for (const auto& step : {std::pair{3, "w-r-1 w-r-2 w-r-3"}, {2, "w-r-2 w-r-3"}, {1, "w-r-2"}}) {
    pool.want("r", step.first);
    REQUIRE_SOON(hostsIn(box), step.second);
  }
  CHECK(at(yaml(box.kubectl({"get", "pod", "w-r-1", "-o", "json"})),
           "/metadata/deletionGracePeriodSeconds") == "30");
  CHECK(!pool.markBusy("w-r-1"));
  REQUIRE_SOON(pooled.historyOf("w-r-3"), "running removed");
  CHECK(pooled.historyOf("w-r-0") == "removed");
  CHECK(pool.workers().at(0).node == "node-1");

  CHECK(pooled.stop() == PoolResult::Outcome::stopped);
  CHECK(pooled.historyOf("w-r-2") == "running removed");
  CHECK(pool.workers().empty());
  CHECK(hostsIn(box) == "");
  CHECK(box.contents() == "Pod Pod Pod");  // In their grace period.
}

TEST_CASE("pool: a released worker goes, and finished work counts until it is released" * needsKubernetes()) {
  const Sandbox box;
  Pooled pooled(box, application({"name: r, replicas: 4, scale: {min: 2}"}));
  WorkerPool& pool = pooled.pool;
  pooled.start();
  REQUIRE(eventually([&] { return pool.workers().size() == 4; }));
  CHECK(pool.release("w-r-0"));
  CHECK(!pool.release("w-r-0"));
  CHECK(!pool.release("nobody"));
  REQUIRE_SOON(hostsIn(box) + "; " + minimumIn(box), "w-r-1 w-r-2 w-r-3; minMember 3, cpu 3");

  setPhase(box, "w-r-3", "Succeeded");
  REQUIRE_SOON(pooled.historyOf("w-r-3"), "succeeded");
  CHECK(pool.status().at(0) == RoleStatus{"r", 3, 2, 0, 0, 1, 2, 20'000});
  CHECK(pool.release("w-r-3"));
  REQUIRE_SOON(std::to_string(box.list("pods").size()), "2");
  CHECK(pool.status().at(0) == RoleStatus{"r", 2, 2, 0, 0, 0, 2, 20'000});

  CHECK(errorOf([&] { pool.want("r", 1); }) == Has{"its scale.min is 2"});
  CHECK(pool.release("w-r-2"));
  REQUIRE_SOON(hostsIn(box), "w-r-0 w-r-1");
  setPhase(box, "w-r-1", "Succeeded");
  REQUIRE_SOON(pooled.historyOf("w-r-1"), "succeeded");
  CHECK(pool.release("w-r-1"));
  REQUIRE_SOON(hostsIn(box), "w-r-0 w-r-1");
}

TEST_CASE("pool: several sizes at once go through the pipeline, and outlast the process" *
          needsKubernetes()) {
  const Sandbox box;
  const TempDir dir;
  box.create(
      "{apiVersion: v1, kind: LimitRange, metadata: {name: l}, spec: {limits: [{type: Container, "
      "defaultRequest: {memory: 1Gi}}]}}");
  Options options = optionsFor("volcano");
  options.podTemplates = {"r=" + dir.write("pod.yaml", "metadata: {labels: {tier: gold}}")};
  const std::string manifest = application({"name: r, replicas: 0", "name: s"});
  const auto spec = [&] { return canonical(box.only(volcanoGroups)["spec"]); };
  {
    Pooled pooled(box, manifest, options);
    pooled.pool.addSize("gpu", "r", {{"cpu", Quantity::whole(3)}, {"example.org/gpu", Quantity::whole(1)}});
    pooled.pool.want({{"gpu", 2}, {"r", 1}});
    CHECK(errorOf([&] { pooled.pool.addSize("s", "r", {}); }) == Has{"there is a role s already"});
    CHECK(errorOf([&] { pooled.pool.addSize("Big", "r", {}); }) == Has{"cannot be part of a host name"});
    CHECK(errorOf([&] { pooled.pool.addSize("gpu", "r", {}); }) == Has{"there is a size gpu already"});
    pooled.start();
    REQUIRE_SOON(hostsIn(box), "w-gpu-0 w-gpu-1 w-r-0 w-s-0");
    CHECK(spec() ==
          canonical(yaml("{minMember: 4, minResources: {cpu: '8', memory: 4Gi, example.org/gpu: '2'}, "
                         "minTaskMember: {gpu: 2, r: 1, s: 1}, queue: team}")));
    const Json pod = livePods(box).at("w-gpu-1");
    CHECK(at(pod, labelAt("tier")) == "gold");
    CHECK(at(pod, annotationAt("volcano.sh/task-spec")) == "gpu");
    CHECK(at(pod, "/spec/containers/0/resources/limits/example.org~1gpu") == "1");
    CHECK(at(pod, "/spec/containers/0/env/1/value") == "1");
  }
  box.succeed("scale", {"w", "gpu=1", "s=0"});
  Pooled next(box, manifest, options);
  next.start();
  REQUIRE_SOON(hostsIn(box), "w-gpu-0 w-r-0");
  next.pool.want({{"gpu", 0}, {"r", 0}});
  // An empty group must hold no capacity.
  REQUIRE_SOON(spec(), canonical(yaml("{minMember: 1, queue: team}")));
}

TEST_CASE("pool: many threads may use it at once" * needsKubernetes()) {
  const Sandbox box;
  Pooled pooled(box, application({"name: r, replicas: 2, scale: {max: 6}"}));
  WorkerPool& pool = pooled.pool;
  pooled.start();
  const auto meddle = [&](unsigned seed) {
    Dice dice(seed);
    for (int round = 0; round < 100; ++round, std::this_thread::sleep_for(20ms)) {
      if (dice.oneIn(10)) pool.want("r", dice.between(0, 6));
      for (const Worker& worker : pool.workers()) {
        if (dice.oneIn(2) && !pool.markBusy(worker.name)) continue;
        dice.oneIn(50) ? static_cast<void>(pool.release(worker.name)) : pool.markIdle(worker.name);
      }
    }
  };
  {
    const std::array threads = {std::jthread(meddle, 1), std::jthread(meddle, 2), std::jthread(meddle, 3)};
  }
  pool.want("r", 5);
  REQUIRE_SOON(std::to_string(livePods(box).size()) + " pods, " + minimumIn(box),
               "5 pods, minMember 5, cpu 5");
  CHECK(pooled.stop() == PoolResult::Outcome::stopped);
  CHECK(box.contents() == "");
}

TEST_CASE("pool: the example grows with its queue, does every task, and leaves nothing" * needsKubernetes()) {
  const Sandbox box;
  const TempDir dir;
  const std::string manifest = replaced(readFile(sourcePath("examples/pool.yaml")), "name: crunch",
                                        "name: crunch\n  namespace: " + box.name());
  Process example({"env", "-i", "GANGLINE_CONFIG=/dev/null", "GANGLINE_PLUGIN_PATH=" + buildPath("plugins"),
                   "KUBECONFIG=" + Cluster::shared().file("kubeconfig"),
                   buildPath("examples/embedding/work_queue"), "yunikorn", dir.write("pool.yaml", manifest)},
                  "0.1 0.1 0.1 0.1 0.1 0.1");
  REQUIRE_SOON(std::to_string(livePods(box).size()), "6");
  setPhase(box, namesOf(livePods(box)).back(), "Running");
  const Outcome outcome = example.wait();
  CHECK(outcome.status == 0);
  const std::vector<std::string> said = split(outcome.out, '\n');
  CHECK(std::count(said.begin(), said.end(), Has{"has done a task"}) == 6);
  CHECK(box.contents() == "");
}

}  // namespace gangline::test
