// Spark's and Flink's own objects, replayed in their order. The expected amounts are those of the pods that
// the engines went on to create.

#include <atomic>
#include <future>
#include <thread>

#include "cluster/capture.hpp"
#include "cluster/workers.hpp"
#include "manifest/text.hpp"
#include "resources/pod_size.hpp"

namespace gangline::test {
namespace {

std::string groupOf(const Json& pod) { return at(pod, annotationAt("scheduling.k8s.io/group-name")); }

}  // namespace

TEST_CASE("serve: a Spark driver is held until its executors are sized" * needsWebhook()) {
  const Webhook webhook;
  const Sandbox& box = webhook.box;
  for (const auto& [name, expected] : std::vector<std::pair<std::string, std::string>>{
           {"spark", "1: 8 17792Mi"},                         // 2, 2432Mi + 3 x (2, 5Gi)
           {"spark-python", "1: 3 15359Mi"},                  // 1, 2867Mi + 2 x (1, 6246Mi)
           {"spark-dynamic", "1: 1750m 20224Mi"},             // 250m, 5632Mi + 3 x (500m, 4864Mi)
           {"spark-template", "1: 28600m 26Gi 228563Mi 25"},  // 1100m, 1688Mi + 25 x (1100m, 9075Mi, a GPU)
       }) {
    CAPTURE(name);
    Capture capture(name);
    const Json driver = store(box, capture.first());
    CHECK(at(driver, "/spec/schedulerName") == "volcano");
    CHECK(at(driver, "/spec/schedulingGates/0/name") == "gangline.dev/sizing");
    CHECK(groupsIn(box).empty());

    capture.storeFiles(box, driver);
    awaitUngated(box, driver);
    CHECK(groupsIn(box) == expected);
    const Json group = box.only(volcanoGroups);
    CHECK(groupOf(driver) == at(group, "/metadata/name"));
    CHECK(at(group, "/metadata/ownerReferences/0/uid") == at(driver, "/metadata/uid"));
    const Json executor = store(box, capture.worker(1, driver));
    CHECK(groupOf(executor) == groupOf(driver));
    CHECK(at(executor, "/spec/schedulingGates") == "(absent)");

    // Its executors linger, as they do for a while after a real driver.
    box.kubectl({"patch", "pod", at(driver, "/metadata/name"), "--subresource", "status", "-p",
                 R"({"status": {"phase": "Succeeded"}})"});
    CHECK(settledGroups(box, "").empty());
  }
  CHECK_FALSE(box.kubectl({"get", "events"}) == Has{"WorkersDiffer"});
}

TEST_CASE("serve: Spark under YuniKorn" * needsWebhook()) {
  const Webhook webhook;
  const Sandbox& box = webhook.box;
  webhook.annotate("scheduler=yunikorn");
  Capture capture("spark");
  Json driver = store(box, capture.first());
  capture.storeFiles(box, driver);
  const std::string taskGroups = annotationAt("yunikorn.apache.org/task-groups");
  const Json expected = yaml(
      "[{name: driver, minMember: 1, minResource: {cpu: '2', memory: 2432Mi}},"
      " {name: executor, minMember: 3, minResource: {cpu: '2', memory: 5Gi}}]");
  Json groups = Json::parse(at(awaitUngated(box, driver), taskGroups));
  groups[0].erase("tolerations");  // Those that admission gives every pod.
  CHECK(canonical(groups) == canonical(expected));
  Json executor = store(box, capture.worker(1, driver));
  CHECK(at(executor, labelAt("yunikorn.apache.org/app-id")) ==
        at(driver, labelAt("yunikorn.apache.org/app-id")));
  CHECK(at(executor, annotationAt("yunikorn.apache.org/task-group-name")) == "executor");
}

TEST_CASE("serve: under Kueue, pods join the Workload while it has places for them" * needsWebhook()) {
  const Webhook webhook({"config.scheduler=kueue"});
  const Sandbox& box = webhook.box;
  const auto keysOf = [&](const Json& pod) {
    const Json stored = awaitUngated(box, pod);
    return at(stored, labelAt("kueue.x-k8s.io/managed")) + " " +
           at(stored, labelAt("kueue.x-k8s.io/prebuilt-workload-name"));
  };
  Capture capture("spark");
  const Json kueuesGates = yaml("[{name: kueue.x-k8s.io/admission}]");
  capture.first()["spec"]["schedulingGates"] = kueuesGates;
  const Json driver = store(box, capture.first());
  CHECK(at(driver, labelAt("kueue.x-k8s.io/managed")) == "(absent)");
  CHECK(at(driver, annotationAt("kueue.x-k8s.io/pod-suspending-parent")) != "(absent)");
  capture.storeFiles(box, driver);
  const std::string member = keysOf(driver);
  const Json workload = box.only("workloads");
  CHECK(member == "true " + at(workload, "/metadata/name"));
  CHECK(awaitUngated(box, driver)["spec"]["schedulingGates"] == kueuesGates);
  CHECK(at(workload, "/spec/podSets/1/count") == "3");

  std::vector<Json> executors;
  for (const int index : {1, 2, 3}) {
    CHECK(keysOf(executors.emplace_back(store(box, capture.worker(index, driver)))) == member);
  }
  CHECK(keysOf(store(box, capture.worker(4, driver))) == "true (absent)");
  box.kubectl({"delete", "pod", at(capture.worker(4, driver), "/metadata/name"), "--force"});

  // A bound member keeps its place until it is gone.
  const std::string lost = at(executors[0], "/metadata/name");
  REQUIRE(eventually(
      [&] { return !box.kubectl({"get", "pod", lost, "-o", "jsonpath={.spec.nodeName}"}).empty(); }));
  box.kubectl({"delete", "pod", lost, "--wait=false"});
  const Json replacement = store(box, capture.worker(5, driver));
  std::this_thread::sleep_for(std::chrono::seconds(1));
  CHECK(box.kubectl({"get", "pod", at(replacement, "/metadata/name"), "-o",
                     "jsonpath={.spec.schedulingGates}"}) == Has{"gangline"});
  box.kubectl({"delete", "pod", lost, "--force"});
  CHECK(keysOf(replacement) == member);

  // A member that has ended is deleted. The driver stays, and the Workload goes with its work.
  setPhase(box, at(executors[1], "/metadata/name"), "Failed");
  REQUIRE_SOON(std::to_string(box.list("pods").size()), "3");
  setPhase(box, at(driver, "/metadata/name"), "Succeeded");
  CHECK(eventually([&] { return box.list("workloads").empty(); }));
  CHECK(box.list("pods").size() == 3);
}

TEST_CASE("serve: Kueue's Workload has the priority that Kueue would give it" * needsWebhook()) {
  const Webhook webhook({"config.scheduler=kueue"});
  const Sandbox& box = webhook.box;
  box.create(
      "{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: for-drivers}, value: 70}");
  box.create(
      "{apiVersion: kueue.x-k8s.io/v1beta2, kind: WorkloadPriorityClass, metadata: {name: for-drivers}, "
      "value: 80}");
  for (const bool isKueuesClass : {false, true}) {
    Capture capture(isKueuesClass ? "spark-dynamic" : "spark");
    capture.first()["spec"].update({{"priorityClassName", "for-drivers"}, {"priority", 70}});
    if (isKueuesClass) capture.first()["metadata"]["labels"]["kueue.x-k8s.io/priority-class"] = "for-drivers";
    const Json driver = store(box, capture.first());
    capture.storeFiles(box, driver);
    const std::string group = at(awaitUngated(box, driver), labelAt("gangline.dev/group"));
    CHECK(box.kubectl({"get", "workload", group, "-o", "jsonpath={.spec.priority}"}) ==
          (isKueuesClass ? "80" : "70"));
  }
  box.kubectl({"delete", "priorityclass,workloadpriorityclass", "for-drivers"});
}

TEST_CASE("serve: a SparkApplication that was rendered for Kueue becomes a gang" * needsWebhook()) {
  const Webhook webhook;
  const Sandbox& box = webhook.box;
  const Json application =
      store(box, render(example("spark"), {"--scheduler", "kueue", "--queue", "own"})["SparkApplication"]);
  Capture capture("spark");
  Json& metadata = capture.first()["metadata"];
  for (const char* map : {"labels", "annotations"})
    metadata[map].merge_patch(application["spec"]["driver"][map]);
  const Json driver = store(box, ownedBy(capture.first(), application));
  CHECK(at(driver, labelAt("kueue.x-k8s.io/managed")) == "(absent)");

  const Json joined = awaitUngated(box, driver);
  const Json workload = box.only("workloads");
  CHECK(at(joined, labelAt("kueue.x-k8s.io/pod-group-name")) == at(workload, "/metadata/name"));
  CHECK(at(workload, "/spec/queueName") + " " + at(workload, "/spec/podSets/1/count") == "own 3");
  CHECK(Json::parse(box.succeed("status", {"-o", "json"}).out).size() == 1);
  box.succeed("apply", {"--scheduler", "kueue", "--queue", "own", "--skip-checks"}, example("spark"));
  CHECK(at(box.only("workloads"), "/metadata/uid") == at(workload, "/metadata/uid"));
  box.succeed("delete", {"etl"});
  CHECK(eventually([&] { return box.list("workloads").empty(); }));
}

TEST_CASE("serve: no driver stays gated, even across a restart" * needsWebhook()) {
  Webhook webhook({}, {"--sizing-timeout=3s"});
  const Sandbox& box = webhook.box;
  const Json abandoned = store(box, Capture("spark").first());
  webhook.restart();
  awaitUngated(box, abandoned);
  CHECK(awaitEvent(box, "ReleasedUnsized") ==
        Has{"Pod: not a gang: the ConfigMap spark-drv-8e85f2a2ab65a502-conf-map has not come within 3s"});
  CHECK(groupsIn(box) == "1: 2 2432Mi");

  Capture garbled("spark", "-2");
  garbled.objects[1]["data"]["spark.properties"] = "spark.executor.memory=plenty\n";
  const Json driver = store(box, garbled.first());
  garbled.storeFiles(box, driver);
  awaitUngated(box, driver);
  CHECK(awaitEvent(box, "GangWarning") ==
        Has{R"(["spark.executor.memory"]: must be a size as Spark writes it)"});
}

TEST_CASE("serve: annotations state the workers outright, and an Event tells if they differ" *
          needsWebhook()) {
  const Webhook webhook({}, {"--grace=2s"});
  const Sandbox& box = webhook.box;
  Capture capture("spark");
  capture.first()["metadata"]["annotations"] = {{"gangline.dev/workers", "2"},
                                                {"gangline.dev/worker-size", "cpu=two"}};
  CHECK(tryCreate(box, capture.first().dump()).err == Has{"must be an amount such as 2"});
  capture.first()["metadata"]["annotations"]["gangline.dev/worker-size"] = "cpu=1, memory=1Gi";
  const Json driver = awaitUngated(box, store(box, capture.first()));
  CHECK(groupsIn(box) == "1: 4 4480Mi");
  CHECK(eventually([&] {
    return at(box.only(volcanoGroups), "/metadata/ownerReferences/0/uid") == at(driver, "/metadata/uid");
  }));

  const auto isTold = [&](const char* text) {
    return eventually([&] { return awaitEvent(box, "WorkersDiffer") == Has{text}; });
  };
  store(box, capture.worker(1, driver));
  CHECK(isTold("each executor asks for cpu 2, memory 5Gi, and the gang has reserved cpu 1, memory 1Gi"));
  CHECK(isTold("only 1 of the 2 executor pods"));
  for (const int index : {2, 3}) store(box, capture.worker(index, driver));
  CHECK(isTold("more executor pods than the 2"));
  CHECK(groupsIn(box) == "1: 4 4480Mi");
}

TEST_CASE("serve: Spark in client mode is one group by its application id" * needsWebhook()) {
  const Webhook webhook;
  const Sandbox& box = webhook.box;
  Capture capture("spark-client");
  CHECK(tryCreate(box, capture.worker(1, {}).dump()).err == Has{"not a gang: Spark runs in client mode"});
  store(box, capture.worker(2, {}));
  REQUIRE_SOON(groupsIn(box), "1: 1 4505Mi");

  capture = Capture("spark-client", "-2");
  capture.first()["metadata"]["annotations"]["gangline.dev/workers"] = "2";
  CHECK(groupOf(store(box, capture.worker(1, {}))) == groupOf(store(box, capture.worker(2, {}))));
  REQUIRE_SOON(groupsIn(box), "1: 1 4505Mi; 2: 2 9010Mi");
  std::this_thread::sleep_for(std::chrono::seconds(1));
  box.kubectl({"delete", "pods", "--all"});
  CHECK(settledGroups(box, "").empty());
}

TEST_CASE("serve: Flink is sized from a ConfigMap that comes after its first pod" * needsWebhook()) {
  const Webhook webhook;
  const Sandbox& box = webhook.box;
  for (const auto& [name, expected] : std::vector<std::pair<std::string, std::string>>{
           {"flink", "1: 6500m 14Gi"},        // 500m, 2Gi + 3 x (2, 4Gi)
           {"flink-session", "1: 3 5056Mi"},  // 1, 1600Mi + 2 x (1, 1728Mi)
       }) {
    CAPTURE(name);
    Capture capture(name);
    const Json deployment = store(box, capture.first());
    std::this_thread::sleep_for(std::chrono::seconds(1));
    capture.storeFiles(box, deployment);
    const Json manager = awaitPods(box, 1).front();
    CHECK(at(manager, "/spec/schedulerName") == "volcano");
    CHECK(groupsIn(box) == expected);
    const Json worker = store(box, capture.worker(1, deployment));
    CHECK(groupOf(worker) == groupOf(manager));
    CHECK(at(worker, labelAt("gangline.dev/role")) == "taskmanager");
    box.kubectl({"delete", "deployment", at(deployment, "/metadata/name")});
    awaitPods(box, 0);
    CHECK(settledGroups(box, "").empty());
  }
  const std::string events = box.kubectl({"get", "events"});
  CHECK_FALSE(events == Has{"FailedCreate"});
  CHECK_FALSE(events == Has{"WorkersDiffer"});
}

TEST_CASE("serve: Flink with the user's group, and with no ConfigMap" * needsWebhook()) {
  const Webhook webhook({"webhook.timeoutSeconds=3"});
  const Sandbox& box = webhook.box;
  Capture capture("flink");
  Json& manager = capture.first()["spec"]["template"];
  manager["metadata"]["annotations"]["scheduling.k8s.io/group-name"] = "mine";
  manager["spec"]["schedulerName"] = "volcano";
  const Json deployment = store(box, capture.first());
  capture.storeFiles(box, deployment);
  store(box, capture.worker(1, deployment));
  for (const Json& pod : awaitPods(box, 2)) {
    CHECK(at(pod, "/spec/schedulerName") + groupOf(pod) == "volcanomine");
  }
  CHECK(groupsIn(box).empty());

  store(box, Capture("flink-session").first());
  CHECK(awaitEvent(box, "GangAdmissionFailed") ==
        Has{"Deployment: the ConfigMap flink-config-shared has not come"});
}

TEST_CASE("serve: a Flink ConfigMap that is overdue holds up no controller" * needsWebhook()) {
  const Installation installation;
  const Replica replica(installation);
  const Sandbox box;
  box.kubectl({"label", "namespace", box.name(), "gangline.dev/enabled=true"});
  const Json deployment = store(box, Capture("flink").first());
  Json manager = awaitPods(box, 1).front();
  manager["spec"].erase("nodeName");  // The default scheduler may have bound it by now.
  std::this_thread::sleep_for(std::chrono::seconds(5));

  auto late = std::async(std::launch::async, [&] { return replica.review(manager, "30s"); });
  // A review that is still waiting then finds the ConfigMap, and admits the pod.
  if (late.wait_for(std::chrono::seconds(20)) == std::future_status::timeout) {
    Capture("flink").storeFiles(box, deployment);
  }
  CHECK(at(late.get(), "/status/message") == Has{"has not come, so the gang cannot be sized"});
  box.kubectl({"delete", "namespace", box.name(), "--wait=false"});
}

TEST_CASE("serve: kill -9 under load loses no group, and strands no gate" * needsWebhook()) {
  Webhook webhook;
  const Sandbox& box = webhook.box;
  constexpr int runs = 12;
  std::atomic<int> done = 0;
  const auto insist = [&](const std::string& manifest) {
    Outcome outcome;
    eventually([&] { return (outcome = tryCreate(box, manifest)).status == 0; });
    return Json::parse(outcome.out, nullptr, false);
  };
  std::jthread drivers([&] {
    for (int run = 0; run < runs; ++run) {
      Capture capture("spark", "-" + std::to_string(run));
      insist(ownedBy(capture.objects[1], insist(capture.first().dump())).dump());
    }
    ++done;
  });
  std::jthread jobs([&] {
    for (int run = 0; run < runs; ++run) {
      insist(Manifest{.spec = "parallelism: 5", .name = "j" + std::to_string(run)});
    }
    ++done;
  });
  int kills = 0;
  for (Dice dice(7); done < 2 || kills < 5; ++kills) {
    std::this_thread::sleep_for(std::chrono::milliseconds(dice.between(200, 900)));
    webhook.restart();
  }

  const Json pods = awaitPods(box, std::size_t{runs} * 6);
  CHECK(
      eventually([&] { return box.kubectl({"get", "pods", "-o", "jsonpath={..schedulingGates}"}).empty(); }));
  const std::string expected = join(Words(runs, "1: 8 17792Mi") + Words(runs, "5: 5"), "; ");
  CHECK(settledGroups(box, expected) == expected);
  const std::string names = box.kubectl({"get", volcanoGroups, "-o", "name"});
  for (const Json& pod : pods) CHECK(names == Has{"/" + groupOf(pod) + "\n"});
}

}  // namespace gangline::test
