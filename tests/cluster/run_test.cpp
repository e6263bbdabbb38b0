// `gangline run` and `scale`.

#include <atomic>
#include <csignal>
#include <set>
#include <thread>

#include "cluster/workers.hpp"
#include "manifest/text.hpp"

namespace gangline::test {
namespace {

using namespace std::chrono_literals;

std::string elastic() { return application({"name: r, replicas: 4, scale: {min: 2, max: 8}"}); }

/// A `run` of the manifest, under Volcano unless the flags say otherwise.
struct Running : Process {
  explicit Running(const Sandbox& box, const std::string& manifest = elastic(), const Words& flags = {})
      : Process(runCommand(box, under("volcano") + flags), box.placed(manifest)) {}

  Outcome end(int number = SIGTERM) {
    signal(number);
    return wait();
  }
};

void requireExactly(const Sandbox& box, int count) {
  const std::string number = std::to_string(count);
  REQUIRE_SOON(hostsIn(box), firstHosts(count));
  REQUIRE_SOON(minimumIn(box), "minMember " + number + ", cpu " + number);
  CHECK(at(box.only(volcanoGroups), "/spec/minTaskMember/r") == number);
}

void harmAtRandom(const Sandbox& box, Dice& dice, int times) {
  for (; times > 0; --times) {
    const Words names = namesOf(livePods(box));
    if (names.empty()) continue;
    const std::string pod = dice.pick(names);
    dice.oneIn(2) ? setPhase(box, pod, "Failed") : static_cast<void>(box.kubectl({"delete", "pod", pod}));
  }
}

Words podsCreatedBy(const Outcome& outcome) {
  Words pods = split(outcome.out, '\n');
  std::erase_if(
      pods, [](const std::string& line) { return !line.starts_with("pod/") || !line.ends_with(" created"); });
  return pods;
}

bool isWrite(const WebRequest& request, const std::string& kind) {
  return request.method != "GET" && request.target == Has{"/" + kind} && request.target != Has{"dryRun"};
}

/// With a run of equal ones as one: `POST pods, PATCH podgroups`.
std::string writesOf(const Middleman& middleman) {
  Words writes;
  for (const WebRequest& request : middleman.requests()) {
    for (const std::string kind : {"pods", "podgroups"}) {
      const std::string write = request.method + " " + kind;
      if (isWrite(request, kind) && (writes.empty() || writes.back() != write)) writes.push_back(write);
    }
  }
  return join(writes);
}

std::string ledgerField(const Sandbox& box, const std::string& pointer) {
  const Json record = yaml(box.kubectl({"get", "configmap", "w.gangline", "-o", "json"}));
  return at(yaml(at(record, "/data/pool")), pointer);
}

}  // namespace

TEST_CASE("pool: run ends with exactly the wanted pods and a matching group, whatever happens" *
          needsKubernetes()) {
  const Sandbox box;
  const Words patient = {"--max-failures", "100"};
  Dice dice(5);
  std::optional<Running> running(std::in_place, box, elastic(), patient);
  requireExactly(box, 4);

  harmAtRandom(box, dice, 12);
  requireExactly(box, 4);

  Cluster::shared().restartApiServer();
  harmAtRandom(box, dice, 3);
  requireExactly(box, 4);

  const Outcome killed = running->end(SIGKILL);
  harmAtRandom(box, dice, 2);
  const Words survivors = namesOf(livePods(box));
  CHECK(box.succeed("scale", {"w", "r=8"}).out == "application/w scaled (r from 4 to 8)\n");
  running.emplace(box, elastic(), patient);
  requireExactly(box, 8);
  for (const auto& pod : livePods(box)) {
    const bool isAdopted = std::ranges::count(survivors, pod.first) > 0;
    CHECK(at(pod.second, annotationAt("gangline.dev/attempt")) == (isAdopted ? "1" : "2"));
  }

  box.succeed("scale", {"w", "r=2"});
  requireExactly(box, 2);
  box.kubectl({"delete", "pod", namesOf(livePods(box)).back()});
  requireExactly(box, 2);

  // One for each that was wanted or lost, and no name twice.
  const Words created = podsCreatedBy(killed) + podsCreatedBy(running->end());
  CHECK(created.size() <= 8 + 12 + 3 + 2 + 1);
  CHECK(std::set(created.begin(), created.end()).size() == created.size());
}

TEST_CASE("pool: the minimum is raised after the pods and lowered before, even with a useless watch" *
          needsKubernetes()) {
  const std::map<std::string, WebReply> watches = {
      {"hangs", {}}, {"ends", {200, ""}}, {"answers 410", statusReply(410, "too old", "Expired")}};
  for (const auto& watch : watches) {
    CAPTURE(watch.first);
    const Sandbox box;
    const Middleman middleman([&](const WebRequest& request, const Middleman::Forward& forward) {
      if (request.target != Has{"watch=true"}) return forward();
      if (watch.first == "hangs") std::this_thread::sleep_for(2s);
      return watch.second;
    });
    Running running(box, elastic(), middleman.flags() + Words{"--list-every", "1s"});
    requireExactly(box, 4);
    box.succeed("scale", {"w", "r=8"});
    requireExactly(box, 8);
    box.succeed("scale", {"w", "r=2"});
    requireExactly(box, 2);
    CHECK(writesOf(middleman) == "POST podgroups, POST pods, PATCH podgroups, DELETE pods");

    box.kubectl({"delete", "pod", "w-r-0"});
    box.kubectl({"delete", volcanoGroups, "--all"});
    requireExactly(box, 2);
  }
}

TEST_CASE("pool: a create whose answer is lost is not asked for again" * needsKubernetes()) {
  const Sandbox box;
  std::atomic<int> creates = 0;
  const Middleman middleman([&](const WebRequest& request, const Middleman::Forward& forward) {
    const bool isCreate = request.method == "POST" && isWrite(request, "pods");
    const bool isReadOfOne = request.method == "GET" && request.target == Has{"/pods/"};
    if (!isCreate && !isReadOfOne) return forward();
    if (isCreate) {
      ++creates;
      forward();
    }
    return statusReply(504, "timed out");
  });
  Running running(box, elastic(), middleman.flags() + Words{"--list-every", "1s"});
  REQUIRE(eventually([&] { return running.errorsSoFar() == Has{"r: 4 wanted, 4 pending"}; }));
  requireExactly(box, 4);
  CHECK(creates == 4);
}

TEST_CASE("pool: run exits with 0 once the work has succeeded, and keeps the standby until then" *
          needsKubernetes()) {
  const Sandbox box;
  const std::string manifest =
      application({"name: r, replicas: 3, parallelism: 2, deriveParallelismFromReplicas: false"});
  Running running(box, manifest);
  REQUIRE_SOON(hostsIn(box), firstHosts(3));
  CHECK(minimumIn(box) == "minMember 2, cpu 2");
  box.kubectl({"delete", "pod", "w-r-2"});
  REQUIRE_SOON(hostsIn(box), firstHosts(3));

  setPhase(box, "w-r-1", "Running");
  setPhase(box, "w-r-0", "Succeeded");
  REQUIRE_SOON(minimumIn(box), "minMember 1, cpu 1");
  // Finished work stays finished without its pod, and without the process that saw it.
  box.kubectl({"delete", "pod", "w-r-0"});
  CHECK(running.end().err == Has{"r: 3 wanted, 1 pending, 1 running, 1 standby, 1 succeeded\n"});
  setPhase(box, "w-r-1", "Succeeded");
  const Outcome last = Running(box, manifest).wait();
  CHECK(last.status == 0);
  CHECK(podsCreatedBy(last).empty());
  CHECK(box.contents() == "ConfigMap Pod Service");

  CHECK(Running(box, manifest).wait().status == 0);
  CHECK(box.contents() == "ConfigMap Pod Service");
  CHECK(box.attempt("scale", {"w", "r=4"}).err == Has{"has ended"});
}

TEST_CASE("pool: a standby pod's success is not another index's, and a deleted group is back at once" *
          needsKubernetes()) {
  const Sandbox box;
  Running running(box,
                  application({"name: r, replicas: 3, parallelism: 2, deriveParallelismFromReplicas: false"}),
                  {"--list-every", "10m"});
  REQUIRE_SOON(hostsIn(box), firstHosts(3));
  setPhase(box, "w-r-1", "Succeeded");
  setPhase(box, "w-r-2", "Succeeded");
  REQUIRE_SOON(minimumIn(box), "minMember 1, cpu 1");

  box.kubectl({"delete", volcanoGroups, "--all"});
  REQUIRE_SOON(minimumIn(box), "minMember 1, cpu 1");
  setPhase(box, "w-r-0", "Succeeded");
  CHECK(running.wait().status == 0);
}

TEST_CASE("pool: run exits with 1 when failures, but not disruptions, have spent the budget" *
          needsKubernetes()) {
  const Sandbox box;
  const Words strict = {"--max-failures", "1"};
  std::optional<Running> running(std::in_place, box, elastic(), strict);
  requireExactly(box, 4);
  patchStatus(
      box, "w-r-0",
      R"("phase": "Failed", "conditions": [{"type": "DisruptionTarget", "status": "True", "reason": "Drained"}])");
  box.kubectl({"delete", "pod", "w-r-1"});
  patchStatus(box, "w-r-2", R"("phase": "Failed", "reason": "Bad\u001b[2J")");
  requireExactly(box, 4);
  const Outcome first = running->end();
  CHECK(first.err == Has{"pod/w-r-0 is lost: Drained\n"});
  CHECK(first.err == Has{"pod/w-r-2 failed: Bad"});
  CHECK(first.err != Has{"\x1b"});

  box.kubectl({"delete", "pod", "w-r-2"});
  running.emplace(box, elastic(), strict);
  REQUIRE_SOON(ledgerField(box, "/attempt"), "2");
  setPhase(box, "w-r-3", "Failed");
  const Outcome outcome = running->wait();
  CHECK(outcome.status == 1);
  CHECK(outcome.err == Has{"has spent its failure budget, with 2 failed pods"});
  CHECK(box.contents() == "ConfigMap Pod Pod Service");
}

TEST_CASE("pool: SIGTERM leaves the pods, and --rm or delete removes them" * needsKubernetes()) {
  const Sandbox box;
  box.submit(elastic());
  CHECK(box.succeed("scale", {"application/w", "r=2"}).err == Has{"no `gangline run` keeps it now"});
  {
    Running running(box);
    requireExactly(box, 2);
    CHECK(box.succeed("scale", {"w", "r=2"}).err.empty());
    const Outcome outcome = running.end();
    CHECK(outcome.status == 128 + SIGTERM);
    CHECK(podsCreatedBy(outcome).empty());
  }
  CHECK(box.list("leases").empty());
  CHECK(box.submit(elastic()).err == Has{"its pods are left to `gangline run`"});
  box.succeed("gc", {"--grace", "0"});
  requireExactly(box, 2);
  CHECK(Running(box, application({"name: r"})).wait().err ==
        Has{"already exists, from a different manifest"});

  Running removing(box, elastic(), {"--rm"});
  REQUIRE_SOON(ledgerField(box, "/attempt"), "2");
  CHECK(removing.end().status == 128 + SIGTERM);
  CHECK(box.contents() == "");

  Running doomed(box);
  requireExactly(box, 4);
  box.succeed("delete", {"w"});
  const Outcome outcome = doomed.wait();
  CHECK(outcome.status == 1);
  CHECK(outcome.err == Has{"Application/w was deleted"});
  CHECK(box.contents() == "");
  CHECK(box.list("leases").empty());
}

TEST_CASE("pool: gc releases the group of an abandoned pool once its pods have ended" * needsKubernetes()) {
  const Sandbox box;
  Running running(box);
  requireExactly(box, 4);
  running.end();
  box.endPods("Failed");
  box.succeed("gc", {"--grace", "0"});
  CHECK(minimumIn(box) == "0 groups");
  const Running again(box);
  requireExactly(box, 4);
}

TEST_CASE("pool: of two processes one acts, and one that was frozen does not act again" * needsKubernetes()) {
  const Sandbox box;
  Running first(box);
  requireExactly(box, 4);
  Running second(box);
  REQUIRE(eventually([&] { return second.errorsSoFar() == Has{"has its Lease"}; }));
  box.kubectl({"delete", "pod", "w-r-0"});
  requireExactly(box, 4);

  first.signal(SIGSTOP);
  box.kubectl({"delete", "pod", "w-r-1"});
  requireExactly(box, 4);
  first.signal(SIGCONT);
  const Outcome overtaken = first.wait();
  CHECK(overtaken.status == 1);
  CHECK(overtaken.err == Has{"was taken over by"});
  CHECK(podsCreatedBy(overtaken).size() == 5);
  CHECK(join(podsCreatedBy(second.end())) == "pod/w-r-1-a2-1 created");
}

TEST_CASE("pool: one that was frozen while another finished the work creates nothing" * needsKubernetes()) {
  const Sandbox box;
  const Middleman blind([](const WebRequest& request, const Middleman::Forward& forward) {
    return request.target == Has{"configmaps?label"} ? statusReply(500, "no news of the record") : forward();
  });
  Running first(box, elastic(), blind.flags() + Words{"--list-every", "1s"});
  requireExactly(box, 4);
  first.signal(SIGSTOP);
  box.endPods();
  CHECK(Running(box).wait().status == 0);
  box.kubectl({"delete", "pods", "--all"});
  first.signal(SIGCONT);
  CHECK(first.wait().err == Has{"was taken over by another process"});
  CHECK(box.contents() == "ConfigMap Service");
}

TEST_CASE("pool: a run that waits for the Lease rides out refusals, and --rm outwaits the dead" *
          needsKubernetes()) {
  const Sandbox box;
  Running first(box);
  requireExactly(box, 4);
  std::atomic<int> looks = 0;
  const Middleman busy([&](const WebRequest& request, const Middleman::Forward& forward) {
    return request.target == Has{"/leases"} && ++looks < 3 ? statusReply(429, "too many") : forward();
  });
  Running second(box, elastic(), busy.flags() + Words{"--rm"});
  REQUIRE(eventually([&] { return second.errorsSoFar() == Has{"has its Lease"}; }));
  first.end(SIGKILL);
  CHECK(second.end().err == Has{"is stopped, and removed"});
  CHECK(box.contents() == "");
}

TEST_CASE("pool: a quota's refusal is reported, and tried again at a falling rate" * needsKubernetes()) {
  const Sandbox box;
  box.limit("pods: '6'");
  const Middleman middleman([](const WebRequest&, const Middleman::Forward& forward) { return forward(); });
  Running running(box, elastic(), middleman.flags() + Words{"--list-every", "1s"});
  requireExactly(box, 4);
  const auto start = std::chrono::steady_clock::now();
  box.succeed("scale", {"w", "r=8"});
  REQUIRE_SOON(minimumIn(box), "minMember 6, cpu 6");
  const auto creates = [&] {
    return std::ranges::count_if(middleman.requests(),
                                 [](const WebRequest& one) { return isWrite(one, "pods"); });
  };
  // Eight, and then one after each of 50, 100, 200, 400 and 800 ms. A slow machine only takes longer.
  REQUIRE(eventually([&] { return creates() >= 8 + 6; }));
  CHECK(std::chrono::steady_clock::now() - start >= 750ms);

  box.kubectl({"delete", "resourcequota", "q"});
  requireExactly(box, 8);
  const Words said = split(running.end().err, '\n');
  CHECK(std::count(said.begin(), said.end(), Has{"exceeded quota"}) == 1);
}

TEST_CASE("pool: scale refuses a count that is not allowed, and changes nothing" * needsKubernetes()) {
  const Sandbox box;
  box.submit(application({"name: r, replicas: 4, scale: {min: 2, max: 8}",
                          "name: s, replicas: 3, parallelism: 2, deriveParallelismFromReplicas: false"}));
  const std::string before = box.kubectl({"get", "configmap", "w.gangline", "-o", "json"});
  const std::vector<std::pair<Words, std::string>> refusals = {
      {{"w", "r=9"}, "role r of Application/w cannot have 9 pods: its scale.max is 8"},
      {{"w", "s=4", "r=1"}, "cannot have 1 pod: its scale.min is 2"},
      {{"w", "s=1"}, "its parallelism needs 2"},
      {{"w", "s=19999"}, "more than 20000 pods"},
      {{"w", "rr=3"}, "has no role \"rr\""},
      {{"w", "r=3", "r=4"}, "is given twice"},
      {{"w", "r=-1"}, "is not a role's count"},
      {{"w", "r=99999999999"}, "is not a role's count"},
      {{"w", "4"}, "is not a role's count"},
      {{"w"}, "say what to scale"},
      {{"job/w", "r=3"}, "is no Application"},
  };
  for (const auto& [words, message] : refusals) {
    const Outcome outcome = box.attempt("scale", words);
    CHECK(outcome.err == Has{message});
    CHECK(outcome.status == 2);
  }
  CHECK(box.kubectl({"get", "configmap", "w.gangline", "-o", "json"}) == before);
  CHECK(box.attempt("scale", {"x", "r=3"}).status == 1);

  const std::string role(59, 'r');  // `x-ROLE-9` has 63 characters.
  box.submit(replaced(application({"name: " + role}), "name: w", "name: x"));
  CHECK(box.attempt("scale", {"x", role + "=11"}).err == Has{"host names of more than 10 would be over 63"});
  box.succeed("scale", {"x", role + "=10"});
}

TEST_CASE("pool: under Kueue the group keeps its count, and further pods stand apart" * needsKubernetes()) {
  const Sandbox box;
  const std::string groupLabel = labelAt("kueue.x-k8s.io/pod-group-name");
  const auto inGroups = [&] {
    std::map<std::string, Words> groups;
    for (const auto& [name, pod] : livePods(box)) {
      CHECK(at(pod, labelAt("kueue.x-k8s.io/queue-name")) == "team");
      const std::string count = at(pod, annotationAt("kueue.x-k8s.io/pod-group-total-count"));
      if (count != "(absent)") {
        groups[at(pod, groupLabel)].push_back(at(pod, "/spec/hostname") + " of " + count);
      }
    }
    return groups;
  };
  // No scheduler has that name, so the gang waits as if it were queued.
  Running running(box, application({"name: r, replicas: 3, minAvailable: 2"}),
                  under("kueue") + Words{"--set", "schedulerName=nobody"});
  REQUIRE_SOON(hostsIn(box), firstHosts(2));
  CHECK(box.succeed("scale", {"w", "r=5"}).err == Has{"Kueue admits each further pod on its own"});
  REQUIRE(eventually([&] { return running.errorsSoFar() == Has{"r: 5 wanted, 2 pending"}; }));
  CHECK(hostsIn(box) == firstHosts(2));

  bindToNode(box, "w-r-0");
  REQUIRE_SOON(hostsIn(box), firstHosts(5));
  setPhase(box, "w-r-1", "Failed");
  REQUIRE_SOON(hostsIn(box), firstHosts(5));
  const auto first = inGroups();
  REQUIRE(first.size() == 1);
  CHECK(join(first.begin()->second) == "w-r-0 of 2, w-r-1 of 2");

  const Outcome refused = box.attempt("scale", {"w", "r=1"});
  CHECK(refused.status == 2);
  CHECK(refused.err == Has{"it started with a minimum of 2, and Kueue"});
  box.succeed("scale", {"w", "r=2"});
  REQUIRE_SOON(hostsIn(box), firstHosts(2));

  // Kueue may have ended the group before the pod that is left came.
  setPhase(box, "w-r-0", "Failed");
  REQUIRE(eventually(
      [&] { return !inGroups().contains(first.begin()->first) && hostsIn(box) == firstHosts(2); }));
  CHECK(inGroups().size() == 1);
}

TEST_CASE("pool: a Workload stays while ended pods do, since Kueue would delete them with it" *
          needsKubernetes()) {
  const Sandbox box;
  Running running(box, application({"name: r, replicas: 2"}),
                  under("kueue") + Words{"--max-failures", "0", "--set", "schedulerName=nobody"});
  REQUIRE_SOON(hostsIn(box), firstHosts(2));
  box.create("{apiVersion: kueue.x-k8s.io/v1beta2, kind: Workload, metadata: {name: " +
             at(livePods(box).at("w-r-0"), labelAt("gangline.dev/group")) +
             "}, spec: {podSets: [{name: r, count: 2, template: {}}]}}");
  setPhase(box, "w-r-0", "Failed");
  CHECK(running.wait().status == 1);
  CHECK(box.contents() == "ConfigMap Pod Service Workload");
  box.succeed("delete", {"w"});
  CHECK(box.contents() == "");
}

TEST_CASE("pool: under YuniKorn a waiting gang that shrinks starts over, and a started one does not" *
          needsKubernetes()) {
  const Sandbox box;
  const auto reserved = [&] {
    std::set<std::string> gangs;
    for (const auto& [name, pod] : livePods(box)) {
      gangs.insert(at(yaml(at(pod, annotationAt("yunikorn.apache.org/task-groups"))), "/0/minMember"));
    }
    return join({gangs.begin(), gangs.end()});
  };
  const auto idOf = [&](const std::string& pod) {
    return at(livePods(box).at(pod), labelAt("yunikorn.apache.org/app-id"));
  };
  const Running running(box, elastic(), under("yunikorn"));
  REQUIRE_SOON(hostsIn(box), firstHosts(4));
  const std::string firstId = idOf("w-r-0");
  CHECK(at(livePods(box).at("w-r-0"), annotationAt("yunikorn.apache.org/schedulingPolicyParameters")) ==
        Has{"InSeconds=315360000"});
  box.succeed("scale", {"w", "r=3"});
  REQUIRE_SOON(reserved() + ": " + hostsIn(box), "3: " + firstHosts(3));

  const std::string started = namesOf(livePods(box)).front();
  CHECK(idOf(started) != firstId);
  setPhase(box, started, "Running");
  box.succeed("scale", {"w", "r=5"});
  REQUIRE_SOON(hostsIn(box), firstHosts(5));
  CHECK(idOf("w-r-4") == idOf(started));
  box.succeed("scale", {"w", "r=2"});
  REQUIRE_SOON(reserved() + ": " + hostsIn(box), "3: " + firstHosts(2));
  CHECK(livePods(box).contains(started));
}

TEST_CASE("pool: under KAI a running gang's minimum counts only pods that have nodes" * needsKubernetes()) {
  const Sandbox box;
  const auto minimum = [&] { return at(box.only("podgroups.scheduling.run.ai"), "/spec/minMember"); };
  const Running running(box, application({"name: r"}), under("kai"));
  REQUIRE_SOON(hostsIn(box), firstHosts(1));
  setPhase(box, "w-r-0", "Running");
  REQUIRE(eventually([&] { return running.errorsSoFar() == Has{"1 running"}; }));
  box.succeed("scale", {"w", "r=3"});
  REQUIRE_SOON(hostsIn(box), firstHosts(3));
  bindToNode(box, "w-r-2");
  REQUIRE_SOON(minimum(), "2");
}

TEST_CASE("pool: under KAI scaling neither adds subgroups nor drops them" * needsKubernetes()) {
  for (const auto& row :
       {std::tuple{"replicas: 2", "s=3", "(absent)"},
        {"replicas: 3", "s=2", R"([{"minMember":2,"name":"r"},{"minMember":2,"name":"s"}])"}}) {
    const Sandbox box;
    const auto group = [&](const char* field) { return at(box.only("podgroups.scheduling.run.ai"), field); };
    const Running running(
        box, application({"name: r", std::string("name: s, minAvailable: 2, ") + std::get<0>(row)}),
        under("kai"));
    REQUIRE(eventually([&] { return running.errorsSoFar() == Has{"s: "}; }));
    box.succeed("scale", {"w", "r=2", std::get<1>(row)});
    REQUIRE_SOON(group("/spec/minMember"), "4");
    CHECK(group("/spec/subGroups") == std::get<2>(row));
  }
}

TEST_CASE("pool: run takes one Application and sane times, and needs no cluster to say so") {
  const std::vector<std::tuple<std::string, Words, std::string>> refusals = {
      {Manifest{}, {}, "is no Application"},
      {elastic() + replaced(elastic(), "name: w", "name: x"), {}, "is a second Application"},
      {application({"name: r, replicas: 9, scale: {max: 8}"}), {}, "outside 0 to 8"},
      {application({"name: r, replicas: 3, scale: {min: 4}"}), {}, "outside 4 to"},
      {elastic(), {"--max-failures=-1"}, "must be 0 or more"},
      {elastic(), {"--lease-duration", "0"}, "must be 1s or more"},
      {replaced(elastic(), "template: {",
                "template: {metadata: {labels: {kueue.x-k8s.io/pod-group-name: mine}}, "),
       under("kueue"), "can neither grow nor start again"},
  };
  for (const auto& [input, flags, message] : refusals) {
    const Outcome outcome = gangline(Words{"run"} + under("volcano") + flags, input);
    CHECK(outcome.err == Has{message});
    CHECK(outcome.status == 2);
  }
}

}  // namespace gangline::test
