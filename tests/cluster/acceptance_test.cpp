// A gang's whole life under a real scheduler. After each step no gang is partly bound, nothing is held for
// absent pods, and no pod waits although there is room.
#include <iostream>
#include <thread>

#include "cluster/arena.hpp"
#include "manifest/text.hpp"

namespace gangline::test {
namespace {

/// How the workload gets to the cluster.
enum class Route { render, submit, kubectl };

/// One workload, called `w`, and the steps that a user takes with it.
class Life {
 public:
  Life(const Arena& arena, Route route, bool isWatched)
      : arena_(arena), route_(route), isWatched_(isWatched) {}

  void ofJob() {
    // Each index backs off alone, so that pods are replaced within seconds.
    manifest_ = arena_.manifest(
        "Job", "w", "parallelism: 4, completions: 4, completionMode: Indexed, backoffLimitPerIndex: 9");
    startAgainstRival("Job: start against a rival", [&] { create(); });

    arena_.kubectl({"delete", "pod", arena_.livePods("w").at(0), "--wait=false"});
    expect("Job: lose a pod", "4 of 4", settled("w", "4 of 4"));

    setSuspended(true);
    expectNothingHeld("Job: suspend");
    startAgainstRival("Job: resume", [&] { setSuspended(false); }, reusesGroup());

    submitRival(4);
    settled("rival", "0 of 4");
    arena_.endPods(arena_.livePods("w"), "Failed");
    const auto state = [&] {
      Words counts = {arena_.countsOf("w"), arena_.countsOf("rival")};
      std::ranges::sort(counts);
      // Kueue leaves the pods of a Job that it has not admitted unmade.
      return (counts[0] == "0 of 0" && arena_.hasKueue() ? "0 of 4" : counts[0]) + ", " + counts[1];
    };
    expect("Job: restart while a rival waits", "0 of 4, 4 of 4", settled(state, "0 of 4, 4 of 4"),
           reusesGroup());
    arena_.gangline({"delete", "rival"});
    settled("w", "4 of 4");

    arena_.kubectl({"delete", "job", "w"});
    settled("w", "0 of 0");
    startAgainstRival(
        "Job: delete, and apply again", [&] { create(); }, reusesGroup() && route_ == Route::render);

    finishAndDeletePods();
    expectNothingHeld("Job: finish, and delete the pods");
    arena_.kubectl({"delete", "job", "w"});
    expectNothingHeld("Job: delete");
  }

  void ofJobWithTail() {
    manifest_ = arena_.manifest("Job", "w", "parallelism: 3, completions: 4");
    create();
    settled("w", "3 of 3");
    finishAndDeletePods();
    expect("Job: the last pod", "1 of 1", settled("w", "1 of 1"));
    arena_.kubectl({"delete", "job", "w"});
  }

  void ofDeployment() {
    manifest_ = arena_.manifest("Deployment", "w", "replicas: 4");
    const auto scale = [&](int replicas) {
      arena_.kubectl({"scale", "deployment", "w", "--replicas", std::to_string(replicas)});
    };
    // Kueue admits a Deployment's pods one by one, and gangline says so.
    const bool isNoGang = arena_.hasKueue();
    startAgainstRival("Deployment: start against a rival", [&] { create(); }, isNoGang);

    scale(5);
    expect("Deployment: scale up", "5 of 5", settled("w", "5 of 5"));

    scale(2);
    settled("w", "2 of 2");
    arena_.kubectl({"delete", "pod", arena_.livePods("w").at(0)});
    const bool keepsMinimum = !isWatched_ && !isNoGang && arena_.scheduler() != "yunikorn";
    expect("Deployment: scale down, and lose a pod", "2 of 2", settled("w", "2 of 2"), keepsMinimum);

    scale(0);
    expectNothingHeld("Deployment: scale to 0");
    startAgainstRival("Deployment: scale from 0", [&] { scale(4); }, isNoGang || reusesGroup());
    arena_.kubectl({"delete", "deployment", "w"});
    expectNothingHeld("Deployment: delete");
  }

  /// One domain has four slots, and another three.
  void ofJobInOneDomain() {
    const auto requiring = [&](const std::string& name, int pods) {
      Json job = yaml(arena_.manifest("Job", name, "completionMode: Indexed, backoffLimitPerIndex: 9"));
      job["spec"]["parallelism"] = job["spec"]["completions"] = pods;
      job["metadata"]["annotations"]["gangline.dev/require-topology"] = arena_.level();
      return job.dump();
    };
    const auto byNode = [&] { return arena_.boundBy("w", {"spec", "nodeName"}); };
    manifest_ = requiring("w", 5);
    create({"--expect-nodes"});
    std::this_thread::sleep_for(std::chrono::seconds(10));
    expect("Topology: it fits only across both domains", "", byNode());
    arena_.gangline({"delete", "w", "--wait"});

    manifest_ = requiring("w", 4);
    create();
    expect("Topology: it fits one domain", "4", settled(byNode, "4"));
    arena_.kubectl({"delete", "pod", arena_.livePods("w").at(0)});
    expect("Topology: lose a pod", "4", settled(byNode, "4"));
    setSuspended(true);
    settled("w", "0 of 0");
    arena_.gangline({"submit"}, requiring("rival", 4));
    settled("rival", "4 of 4");
    setSuspended(false);
    std::this_thread::sleep_for(std::chrono::seconds(8));
    const std::string before = byNode();
    arena_.gangline({"delete", "rival"});
    expect("Topology: resume while its domain is taken", ", then 4",
           before + ", then " + settled(byNode, "4"));
  }

  void ofReplicas() {
    const auto byReplica = [&] {
      return arena_.boundBy("w", FieldPath::label("leaderworkerset.sigs.k8s.io/group-index"));
    };
    const auto scale = [&](int replicas) {
      arena_.kubectl({"scale", "lws", "w", "--replicas", std::to_string(replicas)});
    };
    manifest_ = arena_.manifest("LeaderWorkerSet", "w", "replicas: 3, leaderWorkerTemplate: {size: 2}");
    submitRival(1);
    settled("rival", "1 of 1");
    create();
    expect("Replicas: room for two and a half", "2+2", settled(byReplica, "2+2"));
    arena_.gangline({"delete", "rival"});
    expect("Replicas: room comes free", "2+2+2", settled(byReplica, "2+2+2"));
    scale(1);
    expect("Replicas: scale down", "2", settled(byReplica, "2"));
    submitRival(1);
    settled("rival", "1 of 1");
    scale(4);
    expect("Replicas: scale beyond the room", "2+2", settled(byReplica, "2+2"));
    arena_.gangline({"delete", "rival"});
    arena_.kubectl({"delete", "lws", "w"});
    expectNothingHeld("Replicas: delete");
  }

 private:
  /// With no webhook to give it a new one, the workload comes back under an id that YuniKorn still knows.
  [[nodiscard]] bool reusesGroup() const { return !isWatched_ && arena_.scheduler() == "yunikorn"; }

  void create(const Words& submitFlags = {}) const {
    if (route_ == Route::submit) {
      arena_.gangline(Words{"submit"} + submitFlags, manifest_);
    } else {
      arena_.kubectl({"apply", "-f", "-"},
                     route_ == Route::render ? arena_.gangline({"render"}, manifest_) : manifest_);
    }
  }

  void setSuspended(bool isSuspended) const {
    // Under Kueue, a Job's `suspend` is Kueue's to write.
    if (route_ == Route::submit || arena_.hasKueue()) {
      arena_.gangline({isSuspended ? "suspend" : "resume", "w"});
    } else {
      arena_.kubectl({"patch", "job", "w", "-p", Json{{"spec", {{"suspend", isSuspended}}}}.dump()});
    }
  }

  void submitRival(int pods) const {
    arena_.gangline({"submit"}, arena_.manifest("Job", "rival", "parallelism: " + std::to_string(pods)));
  }

  void finishAndDeletePods() const {
    const Words pods = arena_.livePods("w");
    arena_.endPods(pods, "Succeeded");
    arena_.kubectl(Words{"delete", "pod"} + pods);
  }

  /// What `look` gives once that has been `wanted` for three seconds, or after a minute.
  static std::string settled(const std::function<std::string()>& look,
                             const std::string& wanted) {  // NOLINT(*-use-nodiscard)
    std::string seen;
    eventually([&] {
      seen = look();
      if (seen != wanted) return false;
      std::this_thread::sleep_for(std::chrono::seconds(3));
      seen = look();
      return seen == wanted;
    });
    return seen;
  }

  std::string settled(const std::string& gang, const std::string& wanted) const {  // NOLINT(*-use-nodiscard)
    return settled([&] { return arena_.countsOf(gang); }, wanted);
  }

  /// A rival has three of the six slots, so none of the four pods may be bound until it has gone.
  void startAgainstRival(const std::string& step, const std::function<void()>& start,
                         bool isKnownLimit = false) const {
    submitRival(3);
    settled("rival", "3 of 3");
    start();
    std::this_thread::sleep_for(std::chrono::seconds(8));
    const std::string before = split(arena_.countsOf("w"), ' ').front();
    arena_.gangline({"delete", "rival"});
    expect(step, "0, then 4 of 4", before + ", then " + settled("w", "4 of 4"), isKnownLimit);
  }

  /// The first pod of this StatefulSet is bound only if all six slots can be held for it and its second pod.
  void expectNothingHeld(const std::string& step) const {
    const std::string own = settled("w", "0 of 0");
    arena_.gangline({"submit"}, arena_.manifest("StatefulSet", "probe", "replicas: 2", 3));
    const bool hasStarted = eventually([&] { return !arena_.countsOf("probe").starts_with("0"); });
    arena_.gangline({"delete", "probe", "--wait"});
    expect(step, "0 of 0, nothing held", own + (hasStarted ? ", nothing held" : ", room is held"));
  }

  /// A limit that docs/schedulers.md states is reported, and does not fail the test.
  static void expect(const std::string& step, const std::string& wanted, const std::string& seen,
                     bool isKnownLimit = false) {
    const char* failure = isKnownLimit ? "known limit" : "WRONG";
    std::cout << step << ": " << (seen == wanted ? "right" : failure) << " (" << seen << ")\n" << std::flush;
    if (!isKnownLimit) CHECK_MESSAGE(seen == wanted, step);
  }

  const Arena& arena_;
  Route route_;
  bool isWatched_;
  std::string manifest_;
};

using Stories = std::initializer_list<void (Life::*)()>;

void live(Route route, bool isWatched,
          Stories stories = {&Life::ofJob, &Life::ofJobWithTail, &Life::ofDeployment}) {
  for (const auto story : stories) {
    Arena arena;
    arena.open(story == &Life::ofJobInOneDomain);
    if (isWatched) arena.optIn();
    Life life(arena, route, isWatched);
    (life.*story)();
  }
}

Need needsServedScheduler() {
  return {needsScheduler().met && !environment("ACCEPTANCE_WATCHED").empty(),
          "scripts/test --cluster KUBECONFIG --scheduler NAME --watched"};
}

Need needsDomains() {
  return {needsScheduler().met && !environment("ACCEPTANCE_LEVEL").empty(),
          "scripts/test --cluster KUBECONFIG --scheduler NAME --level LABEL"};
}

Need needsReplicas() {
  return {needsScheduler().met && !environment("ACCEPTANCE_REPLICAS").empty(),
          "scripts/test --cluster KUBECONFIG --scheduler NAME --replicas"};
}

}  // namespace

TEST_CASE("acceptance: topology" * needsDomains()) {
  for (const Route route : {Route::render, Route::submit}) live(route, false, {&Life::ofJobInOneDomain});
  if (!needsServedScheduler().met) return;
  for (const Route route : {Route::render, Route::kubectl}) live(route, true, {&Life::ofJobInOneDomain});
}

TEST_CASE("acceptance: replicas" * needsReplicas()) {
  // Under the others, only the webhook can give each replica a group.
  if (const std::string scheduler = environment("ACCEPTANCE_SCHEDULER");
      scheduler == "volcano" || scheduler == "kueue") {
    for (const Route route : {Route::render, Route::submit}) live(route, false, {&Life::ofReplicas});
  } else {
    REQUIRE_MESSAGE(needsServedScheduler().met, "this scheduler needs --watched");
  }
  if (needsServedScheduler().met) live(Route::kubectl, true, {&Life::ofReplicas});
}

TEST_CASE("acceptance: two Applications, and room for one" * needsScheduler()) {
  Arena arena;
  arena.open();
  const auto manifest = [&](const char* name) {
    return arena.manifest("Application", name, "roles: [{name: r, replicas: 4}]");
  };
  arena.gangline({"submit"}, manifest("a") + manifest("b"));

  // The scheduler may choose either.
  REQUIRE(eventually([&] { return arena.countsOf("a") == "4 of 4" || arena.countsOf("b") == "4 of 4"; }));
  std::this_thread::sleep_for(std::chrono::seconds(5));
  const auto [winner, loser] = arena.countsOf("a") == "4 of 4" ? std::pair("a", "b") : std::pair("b", "a");
  REQUIRE(arena.countsOf(loser) == "0 of 4");

  arena.gangline({"delete", winner});
  arena.gangline({"submit", "--wait", "--timeout", "2m"}, manifest(loser));
  CHECK(arena.countsOf(loser) == "4 of 4");
  arena.gangline({"delete", loser});
}

TEST_CASE("acceptance: unwatched render" * needsScheduler()) { live(Route::render, false); }
TEST_CASE("acceptance: unwatched submit" * needsScheduler()) { live(Route::submit, false); }
TEST_CASE("acceptance: watched render" * needsServedScheduler()) { live(Route::render, true); }
TEST_CASE("acceptance: served" * needsServedScheduler()) { live(Route::kubectl, true); }

}  // namespace gangline::test
