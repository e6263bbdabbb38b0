#include <csignal>
#include <future>

#include "cluster/sandbox.hpp"
#include "manifest/text.hpp"
#include "support/shapes.hpp"

namespace gangline::test {
namespace {

Manifest deploymentOf(int replicas, const std::string& podSpec = "") {
  return {.kind = "Deployment", .spec = "replicas: " + std::to_string(replicas), .podSpec = podSpec};
}

std::string applicationOf(int replicas) {
  return application({"name: r, replicas: " + std::to_string(replicas)});
}

bool isStoredWrite(const WebRequest& request) {
  return request.method != "GET" && request.target != Has{"dryRun"} && request.body != Has{"dryRun"};
}

/// The writes that a command sends, such as `PATCH podgroups`. A run of equal ones counts once.
std::string storedWritesOf(const Sandbox& box, const std::string& command, const Words& flags,
                           const std::string& input = "") {
  const Middleman middleman([](const WebRequest&, const Middleman::Forward& forward) { return forward(); });
  box.succeed(command, flags + middleman.flags(), input);
  Words writes;
  for (const auto& request : middleman.requests()) {
    if (!isStoredWrite(request)) continue;
    const Words path = split(request.target.substr(0, request.target.find('?')), '/');
    const std::string write = request.method + " " + path[path.size() - (request.method == "POST" ? 1 : 2)];
    if (writes.empty() || writes.back() != write) writes.push_back(write);
    if (request.method != "POST")
      CHECK((request.body == Has{"resourceVersion"} || request.body == Has{"uid"}));
  }
  return join(writes);
}

std::string minMemberIn(const Sandbox& box) { return at(box.only(volcanoGroups), "/spec/minMember"); }

/// Runs a command whose write number `position` is refused, or kills it. Empty if it has fewer writes.
std::optional<Outcome> failAtWrite(const Sandbox& box, const Words& words, const std::string& input,
                                   int position, bool kills) {
  std::atomic<int> writes = 0;
  std::promise<const Process*> started;
  const std::shared_future<const Process*> victim = started.get_future().share();
  std::optional<Process> process;
  const Middleman middleman([&](const WebRequest& request, const Middleman::Forward& forward) {
    if (!isStoredWrite(request) || ++writes != position) return forward();
    if (kills) victim.get()->signal(SIGKILL);
    return statusReply(403, "a policy says no");
  });
  process.emplace(box.command(words.front(), Words(words.begin() + 1, words.end()) + middleman.flags()),
                  box.placed(input));
  started.set_value(&*process);
  const Outcome outcome = process->wait();
  return writes >= position ? std::optional(outcome) : std::nullopt;
}

/// The gang's objects by name, with what `apply` may change in them.
std::string snapshotOf(const Sandbox& box) {
  Json all;
  for (const Json& object : box.list("deployments,configmaps,pods," + std::string(volcanoGroups))) {
    if (at(object, "/metadata/ownerReferences/0/controller") == "true") continue;
    if (at(object, labelAt("gangline.dev/gang")) != "w" && object["kind"] != "Deployment") continue;
    all[at(object, "/kind") + "/" + at(object, "/metadata/name")] = {
        at(object, "/spec/replicas"), at(object, "/spec/minMember"), at(object, "/data"),
        at(yaml(at(object, annotationAt("gangline.dev/submitted"))), "/manifest")};
  }
  return canonical(all);
}

/// What Kueue makes for a Job.
void createWorkloadFor(const Sandbox& box, const std::string& name, const std::string& ownerUid) {
  const std::string uid = at(box.only("jobs"), "/metadata/uid");
  const std::string owner =
      "ownerReferences: [{apiVersion: batch/v1, kind: Job, name: w, uid: " + ownerUid + "}], ";
  box.create("{apiVersion: kueue.x-k8s.io/v1beta2, kind: Workload, metadata: {" +
             (ownerUid.empty() ? "" : owner) + "name: " + name + ", labels: {kueue.x-k8s.io/job-uid: " + uid +
             "}}, spec: {active: true, podSets: [{name: r, count: 1, template: {}}]}}");
}

}  // namespace

TEST_CASE("apply: it lowers the minimum before pods go, and raises it after they have come" *
          needsKubernetes()) {
  const Sandbox box;
  const auto writesFor = [&](const std::string& input) {
    return storedWritesOf(box, "apply", under("volcano"), input);
  };
  SUBCASE("a controller") {
    CHECK(writesFor(deploymentOf(3)) == "POST podgroups, POST deployments, PATCH podgroups");
    CHECK(writesFor(deploymentOf(3)) == "");
    CHECK(writesFor(deploymentOf(2)) == "PATCH podgroups, PATCH deployments");
    CHECK(minMemberIn(box) == "2");
    CHECK(writesFor(deploymentOf(4)) == "PATCH deployments, PATCH podgroups");
    CHECK(minMemberIn(box) == "4");
    CHECK(box.submit(deploymentOf(4)).err == Has{"already there"});

    box.kubectl({"scale", "deployment", "w", "--replicas", "1"});
    box.kubectl({"delete", volcanoGroups, "--all"});
    CHECK(writesFor(deploymentOf(4)) == "POST podgroups, PATCH deployments");
    CHECK(at(box.only("deployments"), "/spec/replicas") == "4");
  }
  SUBCASE("an Application") {
    box.submit(applicationOf(3));
    CHECK(writesFor(applicationOf(3)) == "");
    CHECK(writesFor(applicationOf(2)) == Has{"PATCH pods, PATCH configmaps, DELETE pods"});
    CHECK(minMemberIn(box) == "2");
    CHECK(box.list("pods").size() == 2);
    CHECK(writesFor(applicationOf(4)).starts_with("POST pods, "));
    CHECK(minMemberIn(box) == "4");
    CHECK(box.submit(applicationOf(4)).err == Has{"already there"});

    box.kubectl({"delete", "pod", "w-r-0"});
    CHECK(box.attempt("apply", under("volcano"), applicationOf(5)).err == Has{"only 4 of the 5 pods"});
  }
  SUBCASE("an Application, by way of 0") {
    for (const int replicas : {2, 0, 3}) writesFor(applicationOf(replicas));
    CHECK(box.list("pods").size() == 3);
    CHECK(minMemberIn(box) == "3");
  }
  SUBCASE("loose pods") {
    box.submit(loosePods(2));
    CHECK(writesFor(loosePods(3)).starts_with("POST pods, PATCH podgroups"));
    CHECK(writesFor(loosePods(1)) == "PATCH podgroups, PATCH pods, DELETE pods");
    CHECK(box.contents() == "Pod PodGroup");
    CHECK(minMemberIn(box) == "1");
  }
}

TEST_CASE("apply: a workload ends as kubectl would leave it" * needsKubernetes()) {
  const auto manifest = [](const std::string& labels, const std::string& container,
                           const std::string& podSpec) {
    return "{apiVersion: apps/v1, kind: Deployment, metadata: {name: w, namespace: ml, labels: {" + labels +
           "}}, spec: {paused: true, selector: {matchLabels: {app: w}}, template: {metadata: {labels: {app: "
           "w}}, spec: {" +
           podSpec + "containers: [{name: c, image: i, " + container + "}]}}}}";
  };
  const std::string first =
      manifest("a: a, b: b",
               "args: [p, q], env: [{name: A, value: a}, {name: B, value: b}], ports: "
               "[{containerPort: 80}, {containerPort: 81}], livenessProbe: {exec: {command: [ok]}}",
               "nodeSelector: {a: a, b: b}, tolerations: [{key: a}, {key: b}], ");
  const std::string second = manifest(
      "b: c", "args: [p], env: [{name: B, value: c}, {name: C, value: c}], ports: [{containerPort: 81}]",
      "nodeSelector: {b: b}, tolerations: [{key: a}], ");
  const Words flags = under("volcano");
  const Sandbox box;
  const auto withKubectl = [&](const std::string& input) {
    box.kubectl({"apply", "-f", "-"}, render(box.placed(input), flags).text);
  };
  const auto withGangline = [&](const std::string& input) { box.succeed("apply", flags, input); };
  using Tool = std::function<void(const std::string&)>;
  const auto resultOf = [&](const Tool& create, const Tool& update) {
    create(first);
    box.kubectl({"label", "deployment", "w", "foreign=kept"});
    box.kubectl({"patch", "deployment", "w", "-p",
                 R"({"spec": {"template": {"spec": {"containers": [{"name": "sidecar", "image": "s"}]}}}})"});
    update(second);
    const Json stored = box.only("deployments");
    CHECK(box.contents() == "Deployment PodGroup");
    box.succeed("delete", {"w"});
    return canonical(stored["spec"]) + canonical(stored["metadata"]["labels"]);
  };
  const std::string expected = resultOf(withKubectl, withKubectl);
  CHECK(resultOf(withGangline, withGangline) == expected);
  CHECK(resultOf(withKubectl, withGangline) == expected);
}

TEST_CASE("apply: a count that the manifest does not state outlives a suspension" * needsKubernetes()) {
  const Sandbox box;
  box.succeed("apply", under("volcano"), Manifest{"Deployment"});
  box.kubectl({"scale", "deployment", "w", "--replicas", "5"});
  for (const char* command : {"suspend", "resume"}) box.succeed(command, {"w"});
  box.succeed("apply", under("volcano"), Manifest{"Deployment"});
  CHECK(at(box.only("deployments"), "/spec/replicas") == "5");
}

TEST_CASE("apply: what is removed from a list goes, although a controller has written that list" *
          needsKubernetes()) {
  const Sandbox box;
  Json manifest = yaml(example("ray-cluster"));
  manifest["metadata"].erase("namespace");
  Json& groups = manifest["spec"]["workerGroupSpecs"];
  groups[0]["rayStartParams"]["num-cpus"] = "1";
  groups.push_back(groups[0]);
  groups[1]["groupName"] = "gpu";
  const auto applyBesideController = [&] {
    box.kubectl(
        {"patch", "raycluster", "research", "--type=json", "-p",
         R"([{"op": "add", "path": "/spec/workerGroupSpecs/0/template/spec/nodeSelector", "value": {"flavor": "a"}}])"});
    box.succeed("apply", under("volcano"), manifest.dump());
    return box.only("rayclusters")["spec"]["workerGroupSpecs"];
  };
  box.submit(manifest.dump());
  manifest["metadata"]["labels"]["edited"] = "elsewhere";
  CHECK(at(applyBesideController(), "/0/template/spec/nodeSelector/flavor") == "a");
  groups.erase(1);
  CHECK(applyBesideController().size() == 1);
  groups[0]["rayStartParams"].erase("num-cpus");
  CHECK(at(applyBesideController(), "/0/rayStartParams/num-cpus") == "(absent)");
  manifest["spec"].erase("workerGroupSpecs");
  CHECK(applyBesideController().is_null());
}

TEST_CASE("apply: a SparkApplication that an edit runs again gets its group back" * needsKubernetes()) {
  const Sandbox box;
  Json manifest = yaml(example("spark"));
  manifest["metadata"].erase("namespace");
  box.submit(manifest.dump());
  box.kubectl({"patch", "sparkapplications.sparkoperator.k8s.io", "etl", "--subresource=status",
               "--type=merge", "-p",
               R"({"status": {"applicationState": {"state": "FAILED"}, "driverInfo": {}}})"});
  box.kubectl({"delete", volcanoGroups, "--all"});
  manifest["spec"]["timeToLiveSeconds"] = 600;
  CHECK(storedWritesOf(box, "apply", under("volcano"), manifest.dump()) == "PATCH sparkapplications");
  manifest["spec"]["executor"]["memory"] = "8g";
  CHECK(storedWritesOf(box, "apply", under("volcano"), manifest.dump()) ==
        "POST podgroups, PATCH sparkapplications");
  CHECK(at(box.only(volcanoGroups), "/metadata/ownerReferences/0/name") == "etl");
}

TEST_CASE("apply: a Job keeps the parallelism that Kueue has admitted" * needsKubernetes()) {
  const Sandbox box;
  Manifest job{.spec = "parallelism: 8", .metadata = "annotations: {gangline.dev/min-available: '5'}"};
  box.submit(job, under("kueue"));
  box.kubectl({"patch", "job", "w", "-p", R"({"spec": {"parallelism": 6, "suspend": false}})"});
  CHECK(storedWritesOf(box, "apply", under("kueue"), job) == "");
  for (const auto& [spec, parallelism] :
       {std::pair{"parallelism: 8, backoffLimit: 1", "6"}, {"parallelism: 7", "7"}}) {
    job.spec = spec;
    box.succeed("apply", under("kueue"), job);
    CHECK(at(box.only("jobs"), "/spec/parallelism") == parallelism);
  }
}

TEST_CASE("apply: a change that Kubernetes forbids is named, and --force replaces the gang" *
          needsKubernetes()) {
  const std::string changed = "hostname: other";
  const std::vector<Words> cases = {
      {Manifest{}, Manifest{.podSpec = changed}, "spec.template.spec.hostname of Job/w"},
      {Manifest{.kind = "Pod"}, Manifest{.kind = "Pod", .podSpec = changed}, "spec.hostname of Pod/w"},
      {applicationOf(2), replaced(applicationOf(2), "spec: {", "spec: {hostNetwork: true, "),
       "spec.hostNetwork of Pod/w-r-0"}};
  for (const Words& each : cases) {
    const Sandbox box;
    box.submit(each[0]);
    const std::string kinds = box.contents();
    const std::string uid = at(box.only(volcanoGroups), "/metadata/uid");
    const Outcome refused = box.attempt("apply", under("volcano"), each[1]);
    CHECK(refused.status == 1);
    CHECK(refused.err == Has{each[2]});
    CHECK(refused.err == Has{"--force"});

    const Words force = under("volcano") + Words{"--force"};
    CHECK(storedWritesOf(box, "apply", force + Words{"--dry-run"}, each[1]) == "");
    CHECK(box.attempt("apply", force, replaced(each[1], "image:", "imagePullPolicy: Maybe, image:")).status ==
          2);
    CHECK(at(box.only(volcanoGroups), "/metadata/uid") == uid);

    CHECK(box.succeed("apply", force, each[1]).err == Has{"is replaced"});
    CHECK(box.contents() == kinds);
    CHECK(box.succeed("apply", force, each[1]).err == Has{"nothing was changed"});
  }
}

TEST_CASE("apply: what is not gangline's is never changed, and a bad manifest deletes nothing" *
          needsKubernetes()) {
  const Sandbox box;
  const Words force = under("volcano") + Words{"--force"};
  box.create(Manifest{.spec = "suspend: true", .name = "theirs"});
  CHECK(box.attempt("apply", force, Manifest{.name = "theirs"}).err == Has{"neither submitted nor rendered"});
  CHECK(box.attempt("resume", {"theirs"}).err == Has{"is not gangline's"});
  box.submit(Manifest{});
  CHECK(box.attempt("apply", force, Manifest{.spec = "completionMode: Sideways"}).err == Has{"Sideways"});
  CHECK(box.attempt("apply", force, Manifest{.spec = "noSuchField: 1"}).err == Has{"unknown field"});
  CHECK(box.contents() == "Job Job PodGroup");
}

TEST_CASE("apply: a dry run shows the difference" * needsKubernetes()) {
  const Sandbox box;
  box.submit(deploymentOf(3));
  const std::string out = box.succeed("apply", under("volcano") + Words{"--dry-run"}, deploymentOf(2)).out;
  CHECK(out == Has{"deployment.apps/w configured (dry run)\n  spec.replicas: 3 -> 2\n"});
  CHECK(out == Has{"  spec.minMember: 3 -> 2\n"});
  CHECK(box.succeed("suspend", {"w", "--dry-run=server"}).out == Has{"  spec.replicas: 3 -> 0\n"});
  CHECK(at(box.only("deployments"), "/spec/replicas") == "3");
  CHECK(minMemberIn(box) == "3");
}

TEST_CASE("apply: nothing is left of the old scheduler or queue" * needsKubernetes()) {
  const Sandbox box;
  const auto applicationId = [&] {
    return at(box.only("deployments"), "/spec/template" + labelAt("yunikorn.apache.org/app-id"));
  };
  box.create("{apiVersion: scheduling.volcano.sh/v1beta1, kind: Queue, metadata: {name: " + box.name() +
             "}}");
  box.submit(deploymentOf(2));
  box.succeed("apply", under("volcano") + Words{"--queue", box.name()}, deploymentOf(2));
  CHECK(at(box.only(volcanoGroups), "/spec/queue") == box.name());
  REQUIRE(eventually([&] { return box.list("pods").size() == 2; }));

  CHECK(box.succeed("apply", under("yunikorn"), deploymentOf(2)).out == Has{"stopped"});
  CHECK(box.contents() == "Deployment");
  CHECK(box.only("deployments").dump() != Has{"volcano"});
  CHECK(box.only("deployments").dump() != Has{"suspended"});
  CHECK(box.list("pods").dump() != Has{"volcano"});
  CHECK(at(box.only("deployments"), "/spec/replicas") == "2");

  // YuniKorn reads an application's queue once.
  const std::string first = applicationId();
  CHECK(storedWritesOf(box, "apply", under("yunikorn"), deploymentOf(2)) == "");
  box.succeed("apply", under("yunikorn") + Words{"--queue", "other"}, deploymentOf(2));
  CHECK(applicationId() != first);
}

TEST_CASE("apply: a refused write is rolled back, and a killed apply is finished by the next" *
          needsKubernetes()) {
  const std::vector<Words> cases = {{deploymentOf(2), deploymentOf(3)}, {applicationOf(1), applicationOf(2)}};
  for (const Words& each : cases) {
    const Sandbox box;
    const Words command = Words{"apply"} + under("volcano");
    box.submit(each[1]);
    const std::string after = snapshotOf(box);
    box.succeed("apply", under("volcano"), each[0]);
    const std::string before = snapshotOf(box);
    int position = 1;
    for (; failAtWrite(box, command, each[1], position, false); ++position) {
      CAPTURE(position);
      CHECK(snapshotOf(box) == before);
      failAtWrite(box, command, each[1], position, true);
      box.succeed("apply", under("volcano"), each[1]);
      CHECK(snapshotOf(box) == after);
      box.succeed("apply", under("volcano"), each[0]);
    }
    CHECK(position > 2);
  }
}

TEST_CASE("suspend: the pods go, and come back as a gang" * needsKubernetes()) {
  for (const Manifest& manifest : {Manifest{.spec = "parallelism: 2"}, deploymentOf(2)}) {
    const Sandbox box;
    const auto comesToHave = [&](std::size_t pods) {
      return eventually([&] { return box.list("pods").size() == pods; });
    };
    box.submit(manifest);
    REQUIRE(comesToHave(2));
    CHECK(box.succeed("resume", {"w"}).out == Has{"unchanged"});
    CHECK(box.succeed("suspend", {"w"}).out == Has{"configured (suspended)"});
    CHECK(comesToHave(0));
    CHECK(at(box.only(volcanoGroups), "/spec/minResources") == "(absent)");
    CHECK(storedWritesOf(box, "suspend", {"w"}) == "");

    Manifest larger = manifest;
    larger.spec.back() = '3';
    CHECK(box.succeed("apply", under("volcano"), larger).err == Has{"stays suspended"});
    CHECK(box.list("pods").empty());
    box.succeed("resume", {"w"});
    CHECK(minMemberIn(box) == "3");
    CHECK(comesToHave(3));
    CHECK(storedWritesOf(box, "apply", under("volcano"), larger) == "");
  }
}

TEST_CASE("suspend: a driver-first gang gives back its hold, and a failure restores it" * needsKubernetes()) {
  const Sandbox box;
  const auto held = [&] { return at(box.only(volcanoGroups), "/spec/minResources/cpu"); };
  box.submit(example("spark"));
  const std::string hold = held();
  REQUIRE(hold != "(absent)");
  REQUIRE(failAtWrite(box, {"suspend", "etl"}, "", 2, false));
  CHECK(at(box.only("sparkapplications.sparkoperator.k8s.io"), "/spec/suspend") == "(absent)");
  REQUIRE(failAtWrite(box, {"suspend", "etl"}, "", 2, true));
  CHECK(storedWritesOf(box, "suspend", {"etl"}) == "PATCH podgroups");
  CHECK(held() == "(absent)");

  REQUIRE(failAtWrite(box, {"resume", "etl"}, "", 2, false));
  CHECK(held() == "(absent)");
  CHECK(storedWritesOf(box, "resume", {"etl"}) == "PATCH podgroups, PATCH sparkapplications");
  CHECK(held() == hold);
}

TEST_CASE("suspend: apply follows what the manifest says" * needsKubernetes()) {
  const Sandbox box;
  for (const std::string stated : {"true", "", "true", "", "true", "false"}) {
    box.succeed("apply", under("volcano"), Manifest{.spec = stated.empty() ? "" : "suspend: " + stated});
    CHECK(at(box.only("jobs"), "/spec/suspend") == (stated.empty() ? "false" : stated));
  }
}

TEST_CASE("suspend: what could not start again is refused, and then nothing is changed" * needsKubernetes()) {
  const Sandbox box;
  box.submit(applicationOf(1) + loosePods(1, "loose") + std::string(Manifest{.name = "job"}));
  for (const char* name : {"w", "loose"}) {
    const Outcome outcome = box.attempt("suspend", {"job/job", name});
    CHECK(outcome.status == 1);
    CHECK(outcome.err == Has{"cannot be suspended"});
  }
  CHECK(at(box.only("jobs"), "/spec/suspend") == "false");
}

TEST_CASE("suspend: under Kueue the Workload is switched off, and the Job's field is left to Kueue" *
          needsKubernetes()) {
  const Sandbox box;
  const auto queue = [&] { return at(box.only("jobs"), labelAt("kueue.x-k8s.io/queue-name")); };
  const auto active = [&] {
    return box.kubectl({"get", "workloads", "-o", "jsonpath={.items[*].spec.active}"});
  };
  box.submit(Manifest{.spec = "suspend: true"}, under("kueue"));
  CHECK(queue() == "gangline-suspended");
  box.succeed("resume", {"w"});
  CHECK(queue() == "team");
  CHECK(at(box.only("jobs"), "/spec/suspend") == "true");
  box.succeed("apply", under("kueue"), Manifest{.spec = "suspend: false"});
  CHECK(at(box.only("jobs"), "/spec/suspend") == "true");

  createWorkloadFor(box, "own", at(box.only("jobs"), "/metadata/uid"));
  createWorkloadFor(box, "stranger", "");
  box.succeed("suspend", {"w"});
  CHECK(active() == "false true");
  box.succeed("resume", {"w"});
  CHECK(active() == "true true");

  // Kueue does not move an evicted Workload to its Job's new queue.
  box.create(
      "{apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: other}, spec: {clusterQueue: "
      "all}}");
  box.succeed("suspend", {"w"});
  box.succeed("apply", under("kueue") + Words{"--queue", "other"}, Manifest{});
  CHECK(queue() == "other");
  box.succeed("resume", {"w"});
  CHECK(box.kubectl({"get", "workload", "own", "-o", "jsonpath={.spec.queueName}"}) == "other");
}

TEST_CASE("apply: under Kueue a StatefulSet is resized only by --force, even by way of 0" *
          needsKubernetes()) {
  const Sandbox box;
  const auto setOf = [](int replicas) {
    return Manifest{"StatefulSet", "replicas: " + std::to_string(replicas), "", "",
                    "nodeSelector: {pool: none}"};
  };
  box.submit(setOf(2), under("kueue"));
  CHECK(box.attempt("apply", under("kueue"), setOf(3)).err == Has{"replicas that it first had; --force"});
  box.succeed("suspend", {"w"});
  box.succeed("apply", under("kueue"), setOf(2));
  CHECK(box.attempt("apply", under("kueue"), setOf(3)).status == 1);
  CHECK(box.succeed("apply", under("kueue") + Words{"--force"}, setOf(3)).err == Has{"is replaced"});
  CHECK(at(box.only("statefulsets"), "/spec/replicas") == "0");
  box.succeed("resume", {"w"});
  CHECK(at(box.only("statefulsets"), "/spec/replicas") == "3");
}

TEST_CASE("suspend: resume waits until YuniKorn has forgotten the application" * needsKubernetes()) {
  const Sandbox box;
  box.submit(Manifest{.spec = "suspend: true"}, under("yunikorn"));
  CHECK(box.succeed("resume", {"w"}).err == "");
  box.succeed("suspend", {"w"});
  Process resuming(box.command("resume", {"w"}));
  CHECK(eventually([&] { return resuming.errorsSoFar() == Has{"40s, since yunikorn"}; }));
  resuming.signal(SIGINT);
  resuming.wait();
  CHECK(at(box.only("jobs"), "/spec/suspend") == "true");

  REQUIRE(eventually([&] { return box.list("pods").empty(); }));
  box.kubectl({"annotate", "--overwrite", "job", "w",
               R"(gangline.dev/suspended={"v":1,"by":"command","since":"2020-01-01T00:00:00Z"})"});
  CHECK(box.succeed("resume", {"w"}).err == "");
  CHECK(at(box.only("jobs"), "/spec/suspend") == "false");
}

}  // namespace gangline::test
