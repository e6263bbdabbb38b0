// What `serve` does for a gang after its start, whichever command made it.
#include "cluster/webhook.hpp"
#include "manifest/text.hpp"
#include "support/shapes.hpp"

namespace gangline::test {
namespace {

constexpr const char* applicationIdKey = "yunikorn.apache.org/app-id";

void renderInto(const Sandbox& box, const std::string& manifest, const std::string& scheduler = "volcano") {
  box.kubectl({"apply", "-f", "-"}, render(box.placed(manifest), under(scheduler)).text);
}

void suspendJob(const Sandbox& box, const std::string& name, bool isSuspended) {
  box.kubectl({"patch", "job", name, "-p", Json{{"spec", {{"suspend", isSuspended}}}}.dump()});
}

/// The different values that the pods have there, with commas between.
std::string distinctAt(const Json& pods, const std::string& pointer) {
  std::set<std::string> values;
  for (const Json& pod : pods) values.insert(at(pod, pointer));
  return join({values.begin(), values.end()});
}

}  // namespace

TEST_CASE("serve: a rendered gang's minimum follows its workload, and its other settings stay" *
          needsWebhook()) {
  const Webhook webhook;
  const Sandbox& box = webhook.box;
  renderInto(box, Manifest{.kind = "Deployment",
                           .spec = "replicas: 4",
                           .metadata = "annotations: {gangline.dev/min-available: '3'}"});
  awaitPods(box, 4);
  box.kubectl({"patch", volcanoGroups, at(box.only(volcanoGroups), "/metadata/name"), "--type=merge", "-p",
               R"({"spec": {"queue": "gold"}})"});
  box.kubectl({"scale", "deployment", "w", "--replicas=2"});
  CHECK(settledGroups(box, "2:") == "2:");
  box.kubectl({"scale", "deployment", "w", "--replicas=0"});
  CHECK(settledGroups(box, "1:") == "1:");

  // The minimum is back before the first pod is stored.
  box.kubectl({"scale", "deployment", "w", "--replicas=5"});
  REQUIRE(eventually([&] { return !box.list("pods").empty(); }));
  CHECK(groupsIn(box) == "3:");
  CHECK(at(box.only(volcanoGroups), "/spec/queue") == "gold");
}

TEST_CASE("serve: a rendered Job with a tail is whole at its start, and its last pod is placed" *
          needsWebhook()) {
  const Webhook webhook;
  const Sandbox& box = webhook.box;
  renderInto(box, Manifest{.spec = "parallelism: 3, completions: 4"});
  awaitPods(box, 3);
  CHECK(groupsIn(box) == "3:");
  box.endPods();
  CHECK(settledGroups(box, "1:") == "1:");
}

TEST_CASE("serve: what a rendered gang holds for later pods ends with its workload" * needsWebhook()) {
  const Webhook webhook;
  const Sandbox& box = webhook.box;
  renderInto(box, Manifest{"StatefulSet", "replicas: 3"});
  awaitPods(box, 1);
  CHECK(groupsIn(box) == "1: 3");
  box.kubectl({"scale", "statefulset", "w", "--replicas=0"});
  CHECK(settledGroups(box, "1:") == "1:");
  box.kubectl({"scale", "statefulset", "w", "--replicas=2"});
  CHECK(settledGroups(box, "1: 2") == "1: 2");
  box.kubectl({"delete", "statefulset", "w"});
  CHECK(settledGroups(box, "").empty());
}

TEST_CASE("serve: under YuniKorn, each attempt has an application id of its own" * needsWebhook()) {
  const Webhook webhook({"config.scheduler=yunikorn"});
  const Sandbox& box = webhook.box;
  const Manifest job{.spec = "parallelism: 3"};
  for (const bool isRendered : {false, true}) {
    CAPTURE(isRendered);
    isRendered ? renderInto(box, job, "yunikorn") : box.create(job);
    const std::string first = distinctAt(awaitPods(box, 3), labelAt(applicationIdKey));
    CHECK_FALSE(first == Has{","});
    suspendJob(box, "w", true);
    awaitPods(box, 0);
    box.kubectl({"patch", "job", "w", "-p", R"({"spec": {"suspend": false, "parallelism": 2}})"});
    const Json pods = awaitPods(box, 2);
    const std::string second = distinctAt(pods, labelAt(applicationIdKey));
    CHECK_FALSE(second == Has{","});
    CHECK(second != first);
    CHECK(distinctAt(pods, annotationAt("yunikorn.apache.org/task-groups")) == Has{R"("minMember":2)"});

    // A pod that comes while others live is of their attempt.
    box.kubectl({"patch", "job", "w", "-p", R"({"spec": {"parallelism": 3}})"});
    CHECK(distinctAt(awaitPods(box, 3), labelAt(applicationIdKey)) == second);
    box.kubectl({"delete", "job", "w"});
    awaitPods(box, 0);
  }
}

TEST_CASE("serve: it works before and after the webhooks of YuniKorn and LeaderWorkerSet" * needsWebhook()) {
  const Webhook webhook({"config.scheduler=yunikorn"});
  const Sandbox& box = webhook.box;
  const auto reviewed = [&](const Json& pod) { return patched(pod, webhook.replica->review(pod)); };
  const auto podWith = [&](const std::string& name, const std::string& labels) {
    return yaml(box.placed(Manifest{.kind = "Pod",
                                    .metadata = "labels: {" + labels + "}",
                                    .podSpec = "schedulerName: yunikorn",
                                    .name = name}));
  };

  // YuniKorn's webhook gives a pod the namespace's id, or copies the id that it has.
  const std::string usual = "yunikorn-" + box.name() + "-autogen";
  Json pod =
      reviewed(podWith("p", std::string(applicationIdKey) + ": " + usual + ", applicationId: " + usual));
  CHECK(at(pod, labelAt(applicationIdKey)) == at(pod, labelAt("gangline.dev/group")));
  pod["metadata"]["labels"]["applicationId"] = at(pod, labelAt(applicationIdKey));
  pod["spec"]["containers"].push_back(yaml("{name: sidecar, image: i, resources: {requests: {cpu: 1}}}"));
  CHECK(at(reviewed(pod), annotationAt("yunikorn.apache.org/task-groups")) == Has{R"("cpu":"2")"});

  // Until LeaderWorkerSet's webhook has run, only its name tells a leader's replica.
  webhook.annotate("scheduler=volcano");
  const Json set = store(box, yaml(example("leaderworkerset")));
  const auto groupOfPod = [&](const std::string& name, const std::string& label) {
    Json member = podWith(
        name, "statefulset.kubernetes.io/pod-name: " + name + ", leaderworkerset.sigs.k8s.io/" + label);
    member["spec"].erase("schedulerName");
    return at(reviewed(ownedBy(member, set)), annotationAt("scheduling.k8s.io/group-name"));
  };
  const Words leaders = {groupOfPod("s-0", "worker-index: '0'"), groupOfPod("s-1", "worker-index: '0'")};
  CHECK(leaders[0] != leaders[1]);
  CHECK(groupOfPod("s-0-1", "group-index: '0'") == leaders[0]);
  CHECK(groupOfPod("s-1-1", "group-index: '1'") == leaders[1]);
}

TEST_CASE("serve: a labelled ReplicaSet, and a labelled workload that was rendered, opt in" *
          needsWebhook()) {
  const Webhook webhook;
  const Sandbox box;
  const std::string label = "labels: {gangline.dev/enabled: 'true'}";
  box.create(Manifest{"ReplicaSet", "replicas: 2", label});
  CHECK(settledGroups(box, "2: 2") == "2: 2");
  box.kubectl({"delete", "replicaset", "w"});
  CHECK(settledGroups(box, "").empty());

  renderInto(box, Manifest{.spec = "parallelism: 3, completions: 4", .metadata = label});
  awaitPods(box, 3);
  CHECK(groupsIn(box) == "3:");
  box.kubectl({"delete", "job", "w"});
}

TEST_CASE("serve: gc, as the chart runs it after an uninstall, removes the gates that are left" *
          needsWebhook()) {
  const Sandbox box;
  {
    const Installation installation;
    const Replica replica(installation);
    Json driver = Json::parse(split(readFile(sourcePath("tests/captures/spark.json")), '\n').front());
    driver["metadata"]["namespace"] = box.name();
    driver["metadata"]["labels"]["gangline.dev/enabled"] = "true";
    store(box, patched(driver, replica.review(driver)));
  }
  REQUIRE(at(box.only("pods"), "/spec/schedulingGates") == Has{"gangline.dev/sizing"});
  box.succeed("gc", {});
  CHECK(at(box.only("pods"), "/spec/schedulingGates") != "(absent)");  // It is younger than the grace period.

  Rendered hooks;
  hooks.objects = chartObjects({"config.scheduler=volcano"}, {"--show-only", "templates/uninstall.yaml"});
  for (const Json& object : hooks.objects) {
    const char* dryRun = object["kind"] == "Job" ? "--dry-run=server" : "--dry-run=none";
    outputOf(Cluster::shared().kubectl({"apply", dryRun, "-f", "-"}), object.dump());
  }
  const std::string token(
      trim(outputOf(Cluster::shared().kubectl({"create", "token", "gangline-gc", "-n", "gangline-system"}))));
  TempDir dir;
  const Words arguments = hooks["Job"].at("/spec/template/spec/containers/0/args"_json_pointer);
  const Words asHook =
      arguments +
      Words{"--kubeconfig", dir.write("config", kubeconfigWith(sharedEndpoint(), "token: " + token))};
  REQUIRE(eventually([&] {
    const Outcome outcome = gangline(asHook);
    return outcome.status == 0 && outcome.out == Has{"gate removed"};
  }));
  const Json pod = box.only("pods");
  CHECK(at(pod, "/spec/schedulingGates") == "(absent)");
  CHECK(at(pod, annotationAt("scheduling.k8s.io/group-name")) == "(absent)");
}

}  // namespace gangline::test
