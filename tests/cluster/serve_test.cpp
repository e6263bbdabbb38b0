// `gangline serve` behind a real API server, under the chart's configuration and account.

#include <csignal>
#include <set>
#include <thread>

#include "cluster/webhook.hpp"
#include "manifest/base64.hpp"
#include "manifest/text.hpp"
#include "support/shapes.hpp"
#include "system/parallel.hpp"

namespace gangline::test {
namespace {

const std::string& volcanoKey() {
  static const std::string pointer = annotationAt("scheduling.k8s.io/group-name");
  return pointer;
}

std::set<std::string> valuesAt(const Json& objects, const std::string& pointer) {
  std::set<std::string> values;
  for (const Json& object : objects) values.insert(at(object, pointer));
  return values;
}

/// Every pod names one of the groups.
void checkMembers(const Sandbox& box, const Json& pods) {
  CHECK(valuesAt(pods, "/spec/schedulerName") == std::set<std::string>{"volcano"});
  CHECK(valuesAt(pods, volcanoKey()) == valuesAt(box.list(volcanoGroups), "/metadata/name"));
}

/// As the Job's controller would send it.
Json podOfJob(const Json& job) {
  Json pod = job["spec"]["template"];
  pod.update({{"apiVersion", "v1"}, {"kind", "Pod"}});
  pod["metadata"].update({{"generateName", "w-"}, {"namespace", job["metadata"]["namespace"]}});
  return ownedBy(pod, job);
}

}  // namespace

TEST_CASE("serve: a Job's group comes before its pods can be placed, and goes with its work" *
          needsWebhook()) {
  const Webhook webhook;
  const Sandbox& box = webhook.box;
  box.create(
      "{apiVersion: v1, kind: LimitRange, metadata: {name: l}, spec: {limits: [{type: Container, "
      "defaultRequest: {memory: 100Mi}}]}}");
  box.create(Manifest{.spec = "parallelism: 3"});
  const Json pods = awaitPods(box, 3);
  checkMembers(box, pods);
  CHECK(groupsIn(box) == "3: 3 300Mi");
  const Json group = box.only(volcanoGroups);
  CHECK(at(group, "/spec/queue") == "team");
  CHECK(at(group, "/metadata/ownerReferences/0/uid") == at(box.only("jobs"), "/metadata/uid"));
  for (const Json& pod : pods) {  // etcd numbers all writes in order.
    CHECK(std::stol(at(group, "/metadata/resourceVersion")) <
          std::stol(at(pod, "/metadata/resourceVersion")));
  }
  CHECK(box.succeed("gc", {"--grace", "0"}).out.empty());

  box.endPods();
  CHECK(settledGroups(box, "").empty());
  std::this_thread::sleep_for(std::chrono::seconds(2));
  CHECK(groupsIn(box).empty());
  CHECK(box.list("jobs,pods").size() == 4);
}

TEST_CASE("serve: status and delete take a served workload for the gang" * needsWebhook()) {
  const Webhook webhook;
  const Sandbox& box = webhook.box;
  const auto on = [](const std::string& plugin) {
    return "annotations: {gangline.dev/scheduler: " + plugin + "}";
  };
  box.create(Manifest{.spec = "parallelism: 2", .name = "a"});
  box.create(Manifest{.spec = "parallelism: 3, suspend: true", .metadata = on("kueue"), .name = "b"});
  box.create(Manifest{.kind = "Deployment", .spec = "replicas: 2", .metadata = on("yunikorn"), .name = "c"});
  awaitPods(box, 4);
  // As if it were older than the namespace's label.
  box.kubectl({"annotate", "deployment/c", "gangline.dev/served-by-"});
  Words gangs;
  for (const Json& gang : Json::parse(box.succeed("status", {"-o", "json"}).out)) {
    gangs.push_back(at(gang, "/kind") + "/" + at(gang, "/name") + " " + at(gang, "/scheduler"));
  }
  std::ranges::sort(gangs);
  CHECK(join(gangs) == "Deployment/c yunikorn, Job/a volcano, Job/b kueue");

  box.succeed("delete", {"a", "b", "c"});
  awaitPods(box, 0);
  CHECK(box.list("jobs,deployments").empty());
  CHECK(settledGroups(box, "").empty());
}

TEST_CASE("serve: a Job's last pod does not wait for others" * needsWebhook()) {
  const Webhook webhook;
  const Sandbox& box = webhook.box;
  box.create(Manifest{.spec = "parallelism: 3, completions: 4"});
  awaitPods(box, 3);
  box.endPods();
  awaitPods(box, 4);
  CHECK(settledGroups(box, "1: 1") == "1: 1");
}

TEST_CASE("serve: each run of a CronJob has a group" * needsWebhook()) {
  const Webhook webhook;
  const Sandbox& box = webhook.box;
  box.create(Manifest{"CronJob", "parallelism: 3", "annotations: {gangline.dev/min-available: '2'}"});
  CHECK(groupsIn(box).empty());
  for (const char* run : {"monday", "tuesday"}) box.kubectl({"create", "job", run, "--from", "cronjob/w"});
  checkMembers(box, awaitPods(box, 6));
  CHECK(groupsIn(box) == "2: 2; 2: 2");
  box.kubectl({"delete", "cronjob", "w"});
  CHECK(settledGroups(box, "").empty());
}

TEST_CASE("serve: a StatefulSet's group counts only the pods that can come" * needsWebhook()) {
  const Webhook webhook;
  const Sandbox& box = webhook.box;
  const Outcome ordered = tryCreate(box, Manifest{.kind = "StatefulSet", .spec = "replicas: 3", .name = "a"});
  CHECK(ordered.err == Has{"Warning: gangline: StatefulSet/a: only 1 of its 3 pods can start at first"});
  box.create(
      Manifest{.kind = "StatefulSet", .spec = "replicas: 2, podManagementPolicy: Parallel", .name = "b"});
  checkMembers(box, awaitPods(box, 3));
  CHECK(groupsIn(box) == "1: 3; 2: 2");
  box.kubectl({"delete", "statefulsets", "--all"});
  CHECK(settledGroups(box, "").empty());
}

TEST_CASE("serve: a Deployment has one group through rollouts and scaling" * needsWebhook()) {
  const Webhook webhook;
  const Sandbox& box = webhook.box;
  box.create(Manifest{"Deployment", "replicas: 4, strategy: {rollingUpdate: {maxUnavailable: 4}}"});
  checkMembers(box, awaitPods(box, 4));
  const std::string name = at(box.only(volcanoGroups), "/metadata/name");

  for (int revision = 2; revision <= 6; ++revision) {
    const std::string cpu = std::to_string(revision);
    box.kubectl({"set", "resources", "deployment/w", "--requests", "cpu=" + cpu});
    REQUIRE(eventually([&] {
      return valuesAt(box.list("pods"), "/spec/containers/0/resources/requests/cpu") == std::set{cpu};
    }));
  }
  checkMembers(box, awaitPods(box, 4));
  CHECK(settledGroups(box, "4: 24") == "4: 24");
  CHECK(at(box.only(volcanoGroups), "/metadata/name") == name);

  box.kubectl({"scale", "deployment/w", "--replicas", "2"});
  const Json two = awaitPods(box, 2);
  CHECK(settledGroups(box, "2: 12") == "2: 12");
  box.kubectl({"delete", "pod", at(two, "/0/metadata/name")});
  checkMembers(box, awaitPods(box, 2));
  CHECK(groupsIn(box) == "2: 12");

  box.kubectl({"scale", "deployment/w", "--replicas", "5"});
  CHECK(settledGroups(box, "5: 30") == "5: 30");
  box.kubectl({"scale", "deployment/w", "--replicas", "0"});
  CHECK(settledGroups(box, "").empty());
  box.kubectl({"scale", "deployment/w", "--replicas", "3"});
  checkMembers(box, awaitPods(box, 3));
  CHECK(groupsIn(box) == "3: 18");

  box.kubectl({"delete", volcanoGroups, name});
  CHECK(settledGroups(box, "3: 18") == "3: 18");
  box.kubectl({"delete", "deployment", "w"});
  CHECK(settledGroups(box, "").empty());
}

TEST_CASE("serve: pods get what render gives their template, under each scheduler" * needsWebhook()) {
  const Webhook webhook;
  const Sandbox& box = webhook.box;
  std::size_t count = 0;
  for (const auto& scheduler : installableSchedulers()) {
    CAPTURE(scheduler);
    webhook.annotate("scheduler=" + scheduler);
    // Admission adds no tolerations to that one.
    const Manifest manifest{
        .spec = "parallelism: 2", .podSpec = "tolerations: [{operator: Exists}]", .name = scheduler};
    const Json job = store(box, yaml(manifest));
    const Json pods = awaitPods(box, count += 2);
    const Json& pod =
        *std::ranges::find(pods, scheduler, [](const Json& one) { return at(one, labelAt("job-name")); });

    const Rendered rendered = render(manifest, under(scheduler));
    const Json expected = rendered["Job"]["spec"]["template"];
    const std::string group = at(expected, labelAt("gangline.dev/group"));
    const Json fields = expected.flatten();
    for (const auto& field : fields.items()) {
      const std::string wanted =
          field.value() == group ? at(pod, labelAt("gangline.dev/group")) : at(expected, field.key());
      CHECK_MESSAGE(at(pod, field.key()) == wanted, field.key());
    }
    CHECK(at(job, labelAt("kueue.x-k8s.io/queue-name")) == (scheduler == "kueue" ? "team" : "(absent)"));
  }
  CHECK_FALSE(webhook.replica->process.errorsSoFar() == Has{R"("level":"error")"});
}

TEST_CASE("serve: an operator's pods are known by their owners and their labels" * needsWebhook()) {
  const Webhook webhook;
  const Sandbox& box = webhook.box;
  const auto podOf = [&](const Json& owner, const std::string& labels) {
    Json pod = yaml(Manifest{.kind = "Pod", .metadata = "labels: {" + labels + "}"});
    pod["metadata"].erase("name");
    pod["metadata"]["generateName"] = "w-";
    return store(box, ownedBy(pod, owner));
  };
  const std::string roleKey = labelAt("gangline.dev/role");

  Json flink = yaml(example("flink-native"));
  flink["metadata"]["annotations"]["gangline.dev/workers"] = "2";
  CHECK(at(store(box, flink), annotationAt("gangline.dev/served-by")) == "volcano");

  const Json torch = store(box, yaml(example("kubeflow-pytorch")));
  const Json master = podOf(torch, "training.kubeflow.org/replica-type: master");
  const Json worker = podOf(torch, "training.kubeflow.org/replica-type: worker");
  CHECK(at(master, roleKey) + " " + at(worker, roleKey) == "master worker");
  CHECK(at(master, volcanoKey()) == at(worker, volcanoKey()));
  awaitPods(box, 2);
  CHECK(at(box.only(volcanoGroups), "/spec/minMember") ==
        at(explain(example("kubeflow-pytorch"), under("volcano")), "/minMember"));
  box.kubectl({"delete", "pods", "--all"});
  CHECK(settledGroups(box, "").empty());

  // As its controller has it: one StatefulSet of leaders, and one of workers for each leader.
  const std::string pod = templateOf("1", "1Gi");
  const Json set =
      store(box, yaml(custom("leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet",
                             "replicas: 2, leaderWorkerTemplate: {size: 3, leaderTemplate: " + pod +
                                 ", workerTemplate: " + pod + "}")));
  const auto statefulSet = [&](const std::string& name, const Json& owner) {
    return store(box,
                 ownedBy(yaml(Manifest{.kind = "StatefulSet", .spec = "replicas: 0", .name = name}), owner));
  };
  const auto labels = [](const std::string& group, const std::string& index) {
    return "leaderworkerset.sigs.k8s.io/name: w, leaderworkerset.sigs.k8s.io/group-index: '" + group +
           "', leaderworkerset.sigs.k8s.io/worker-index: '" + index + "'";
  };
  const auto dryPodOf = [&](const Json& owner, const std::string& ownLabels) {
    const Json given =
        ownedBy(yaml(box.placed(Manifest{.kind = "Pod", .metadata = "labels: {" + ownLabels + "}"})), owner);
    return patched(given, webhook.replica->review(given));
  };
  const Json leaders = statefulSet("w", set);
  const Json first = dryPodOf(leaders, labels("0", "0"));
  const Json second = dryPodOf(leaders, labels("1", "0"));
  const Json follower = dryPodOf(statefulSet("w-1", set), labels("1", "2"));
  CHECK(at(first, roleKey) + " " + at(follower, roleKey) == "leader worker");
  CHECK(at(first, volcanoKey()) != at(second, volcanoKey()));
  CHECK(at(second, volcanoKey()) == at(follower, volcanoKey()));
  podOf(set, labels("1", "2"));
  awaitPods(box, 1);
  CHECK(at(box.only(volcanoGroups), "/spec/minMember") == "3");
}

TEST_CASE("serve: only what has opted in is touched, or depends on the webhook" * needsWebhook()) {
  Webhook webhook;
  const Sandbox other;
  const std::string label = "labels: {gangline.dev/enabled: 'true'}";
  other.create(Manifest{.spec = "parallelism: 2", .name = "plain"});
  other.create(Manifest{.kind = "Deployment", .spec = "replicas: 2", .metadata = label, .name = "opted"});
  other.create(Manifest{.kind = "CronJob", .metadata = label, .name = "nightly"});
  other.kubectl({"create", "job", "run", "--from", "cronjob/nightly"});
  for (const Json& pod : awaitPods(other, 5)) {
    const bool isPlain = at(pod, labelAt("job-name")) == "plain";
    CHECK(at(pod, "/spec/schedulerName") == (isPlain ? "default-scheduler" : "volcano"));
    CHECK(at(pod, "/spec/schedulingGates") == "(absent)");
  }
  CHECK(groupsIn(other) == "1: 1; 2: 2");
  other.kubectl({"replace", "-f", "-"},
                Manifest{.kind = "Deployment", .spec = "replicas: 2", .metadata = label, .name = "opted"});
  CHECK(at(other.only("deployments"), "/spec/template" + labelAt("gangline.dev/enabled")) == "true");

  CHECK(
      run(Cluster::shared().kubectl({"label", "-n", other.name(), "job/plain", "gangline.dev/enabled=true"}))
          .err == Has{"the label has come too late"});

  webhook.replica.reset();
  other.kubectl({"annotate", "deployment/opted", "note=x"});
  other.kubectl({"label", "deployment/opted", "gangline.dev/enabled-"});
  CHECK(tryCreate(other, Manifest{"Pod"}).status == 0);
  CHECK(tryCreate(other, Manifest{.kind = "Pod", .metadata = label, .name = "x"}).err ==
        Has{"failed calling webhook"});
  CHECK(tryCreate(webhook.box, Manifest{"Pod"}).err == Has{"failed calling webhook"});
  CHECK(tryCreate(webhook.box, Manifest{"Pod", "", "labels: {gangline.dev/enabled: 'false'}"}).status == 0);
  CHECK(run(Cluster::shared().kubectl({"run", "x", "--image", "busybox", "-n", "kube-system", "-l",
                                       "gangline.dev/enabled=true", "--dry-run=server"}))
            .status == 0);
  other.kubectl({"delete", "namespace", other.name(), "--wait=false"});
}

TEST_CASE("serve: a late label changes no template that an operator wrote" * needsWebhook()) {
  const Webhook webhook;
  const Sandbox box;
  const Json owner = store(box, yaml("{apiVersion: v1, kind: ConfigMap, metadata: {name: owner}}"));
  store(box, ownedBy(yaml(Manifest{.kind = "Deployment", .spec = "replicas: 0", .name = "owned"}), owner));
  box.create(Manifest{.kind = "Deployment", .spec = "replicas: 0", .name = "free"});
  const auto afterLabelling = [&](const std::string& name) {
    const Outcome outcome = run(Cluster::shared().kubectl(
        {"label", "-n", box.name(), "deployment", name, "gangline.dev/enabled=true"}));
    const Json stored = Json::parse(box.kubectl({"get", "deployment", name, "-o", "json"}));
    return at(stored, "/spec/template" + labelAt("gangline.dev/enabled")) + outcome.err;
  };
  CHECK(afterLabelling("free") == "true");
  CHECK(afterLabelling("owned") ==
        Has{"(absent)Warning: gangline: Deployment/owned: not a gang: the label has come too late"});
  box.kubectl({"delete", "namespace", box.name(), "--wait=false"});
}

TEST_CASE("serve: what is left alone, and what a dry run leaves" * needsWebhook()) {
  const Webhook webhook;
  const Sandbox& box = webhook.box;
  struct Case {
    std::string metadata;
    std::string podSpec;
    std::string warning;
  };
  const std::string usersGroup = "annotations: {scheduling.k8s.io/group-name: mine}";
  const auto ownedByA = [](const std::string& kind) {
    return "ownerReferences: [{apiVersion: example.org/v1, kind: " + kind +
           ", name: x, uid: '1', controller: true}]";
  };
  for (const auto& [metadata, podSpec, warning] : std::vector<Case>{
           {"annotations: {gangline.dev/skip: 'true'}", "", ""},
           {"labels: {gangline.dev/group: rendered}", "", ""},
           {usersGroup, "schedulerName: volcano", ""},
           {usersGroup, "", "names the group \"mine\", but not that group's scheduler"},
           {"labels: {yunikorn.apache.org/app-id: placeholders}", "schedulerName: yunikorn", ""},
           {ownedByA("DaemonSet"), "", ""},
           {ownedByA("Workflow"), "", "does not know the kind \"Workflow\""},
           {"", "nodeName: node-1", "has a nodeName"},
       }) {
    CAPTURE(metadata);
    const Json response = webhook.replica->review(
        yaml(box.placed(Manifest{.kind = "Pod", .metadata = metadata, .podSpec = podSpec})));
    CHECK(at(response, "/allowed") + at(response, "/patch") == "true(absent)");
    CHECK(at(response, "/warnings/0") == Has{warning.empty() ? "(absent)" : warning});
  }

  const Outcome dry = tryCreate(box, Manifest{"Pod"}, {"--dry-run=server"});
  CHECK(at(Json::parse(dry.out), "/spec/schedulerName") == "volcano");
  CHECK(groupsIn(box).empty());

  box.submit(Manifest{.spec = "parallelism: 2"});
  CHECK(valuesAt(awaitPods(box, 2), labelAt("gangline.dev/served")) == std::set<std::string>{"(absent)"});
  CHECK(groupsIn(box) == "2:");
}

TEST_CASE("serve: tenants get only what the administrator offers" * needsWebhook()) {
  const Webhook webhook({"tenants.schedulers={kueue}", "tenants.annotations={scheduler,min-available}"});
  const Sandbox& box = webhook.box;
  for (const auto& [annotation, refusal] : std::vector<std::pair<std::string, std::string>>{
           {"queue: gold", "does not let workloads use this"},
           {"skip: 'true'", "does not let workloads use this"},
           {"scheduler: yunikorn", "does not offer the plugin \"yunikorn\""},
           {"scheduler: ../../tmp/mine", "does not offer the plugin"},
           {"pod-template: /etc/passwd", "unknown annotation"},
           {"min-available: '9'", "must be a whole number from 0 to 1"},
       }) {
    const Outcome outcome =
        tryCreate(box, Manifest{.metadata = "annotations: {gangline.dev/" + annotation + "}"});
    CHECK_MESSAGE(outcome.err == Has{refusal}, annotation);
    CHECK(outcome.status == 1);
  }
  CHECK(tryCreate(box, Manifest{.kind = "Pod", .podSpec = "schedulerName: other"}).err ==
        Has{"names the scheduler \"other\", but the scheduler is volcano; remove it\n"});

  webhook.annotate("queue=ours");
  const Outcome own =
      tryCreate(box, Manifest{"Pod", "", "annotations: {scheduling.volcano.sh/queue-name: gold}"});
  CHECK(own.err == Has{R"("gold" is overruled by the administrator's "ours")"});
  CHECK(own.err == Has{"there is no Queue ours"});
  awaitPods(box, 1);
  CHECK(at(box.only(volcanoGroups), "/spec/queue") == "ours");
  CHECK(at(store(box, yaml(Manifest{.metadata = "annotations: {gangline.dev/scheduler: kueue}"})),
           labelAt("kueue.x-k8s.io/queue-name")) == "ours");

  webhook.annotate("schedular=kueue");
  CHECK(tryCreate(box, Manifest{.kind = "Pod", .name = "x"}).err == Has{"Namespace/" + box.name()});
}

TEST_CASE("serve: a priority class and a pod template are accepted, and a later sidecar is counted" *
          needsWebhook()) {
  const Webhook webhook({"config.podTemplate=pod.yaml", R"(files.pod\.yaml=spec:
  tolerations: [{key: gpu}]
  initContainers:
  - name: first
    image: a
  - name: second
    image: b)"});
  const Sandbox& box = webhook.box;
  const TempDir dir;
  const std::string pem = dir.write("both.pem", readFile(webhook.installation.file("tls.crt")) +
                                                    readFile(webhook.installation.file("tls.key")));
  const WebServer injector(
      [](const WebRequest& request) {
        const Json patch = yaml(
            "[{op: add, path: /spec/containers/-, value: {name: mesh, image: m, resources: {requests: {cpu: "
            "500m}}}}]");
        Json review = Json::parse(request.body);
        review["response"] = {{"uid", review["request"]["uid"]},
                              {"allowed", true},
                              {"patchType", "JSONPatch"},
                              {"patch", toBase64(patch.dump())}};
        return WebReply{200, review.dump()};
      },
      pem);
  Json later = webhook.installation.object("MutatingWebhookConfiguration");
  later["metadata"]["name"] = "istio";
  later["webhooks"].erase(1);
  later["webhooks"][0].update(
      {{"reinvocationPolicy", "Never"},
       {"rules", Json::array({later["webhooks"][0]["rules"][0]})},
       {"namespaceSelector", {{"matchLabels", {{"kubernetes.io/metadata.name", box.name()}}}}}});
  later["webhooks"][0]["clientConfig"]["url"] = injector.url();
  box.create(later.dump() +
             "\n---\n{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: polite}, "
             "value: 7, preemptionPolicy: Never}");
  webhook.annotate("priority-class=polite");
  REQUIRE(
      eventually([&] { return tryCreate(box, Manifest{"Pod"}, {"--dry-run=server"}).out == Has{"mesh"}; }));

  box.create(
      Manifest{.spec = "parallelism: 3", .metadata = "annotations: {gangline.dev/scheduler: yunikorn}"});
  for (const Json& pod : awaitPods(box, 3)) {
    CHECK(at(pod, "/spec/priority") + at(pod, "/spec/preemptionPolicy") == "7Never");
    CHECK(at(pod, "/spec/initContainers/0/name") + at(pod, "/spec/initContainers/1/name") == "firstsecond");
    CHECK(valuesAt(pod["spec"]["tolerations"], "/key") ==
          std::set<std::string>{"gpu", "node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"});
    CHECK(at(Json::parse(at(pod, annotationAt("yunikorn.apache.org/task-groups"))), "/0/minResource/cpu") ==
          "1500m");
  }
  box.kubectl({"delete", "mutatingwebhookconfiguration/istio", "priorityclass/polite"});
}

TEST_CASE("serve: a workload that ran before it opted in is not stranded" * needsWebhook()) {
  const Webhook webhook;
  const Sandbox box;
  box.create(Manifest{"Deployment", "replicas: 3", "", "", "nodeSelector: {no: such}"});
  const Json old = awaitPods(box, 3);
  box.kubectl({"label", "namespace", box.name(), "gangline.dev/enabled=true"});
  REQUIRE(eventually(
      [&] { return tryCreate(box, Manifest{"Pod"}, {"--dry-run=server"}).out == Has{"volcano"}; }));

  box.kubectl({"delete", "pod", at(old, "/0/metadata/name")});
  CHECK(settledGroups(box, "1: 1") == "1: 1");
  CHECK(awaitEvent(box, "GangWarning") ==
        Has{"Deployment: Deployment/w: not a gang: some of its pods were created without"});
  box.kubectl({"delete", "pod", at(old, "/1/metadata/name"), at(old, "/2/metadata/name")});
  CHECK(settledGroups(box, "3: 3") == "3: 3");

  // Nor does a change of scheduler split it.
  box.kubectl({"annotate", "namespace", box.name(), "gangline.dev/scheduler=yunikorn"});
  box.kubectl({"delete", "pod", at(awaitPods(box, 3), "/0/metadata/name")});
  CHECK(valuesAt(awaitPods(box, 3), "/spec/schedulerName") == std::set<std::string>{"volcano"});
  box.kubectl({"delete", "namespace", box.name(), "--wait=false"});
}

TEST_CASE("serve: only a workload's own pods can keep it from being a gang" * needsWebhook()) {
  const Webhook webhook;
  const Sandbox& box = webhook.box;
  box.create(Manifest{"Pod", "", "labels: {app: web, gangline.dev/enabled: 'false'}"});
  box.create(Manifest{.kind = "Deployment", .spec = "replicas: 4", .name = "web"});
  awaitPods(box, 5);
  CHECK(groupsIn(box) == "4: 4");
  box.kubectl({"delete", "deployment/web", "pod/w", "--force"});
  awaitPods(box, 0);

  // The new set adopts pods that are in the old one's group.
  const Manifest set{"StatefulSet", "replicas: 3, podManagementPolicy: Parallel"};
  box.create(set);
  awaitPods(box, 3);
  box.kubectl({"delete", "statefulset/w", "--cascade=orphan"});
  box.create(set);
  REQUIRE(eventually(
      [&] { return !valuesAt(box.list("pods"), "/metadata/ownerReferences").contains("(absent)"); }));
  box.kubectl({"delete", "pod/w-2"});
  const std::string group = at(awaitPods(box, 3).back(), volcanoKey());
  CHECK(box.kubectl({"get", volcanoGroups, group, "-o", "jsonpath={.spec.minMember}"}) == "1");
}

TEST_CASE("serve: a minimum falls when pods will never come" * needsWebhook()) {
  const Webhook webhook;
  const Sandbox& box = webhook.box;
  box.create(
      Manifest{.spec = "parallelism: 2, completions: 3, completionMode: Indexed, backoffLimitPerIndex: 0"});
  awaitPods(box, 2);
  box.endPods("Failed");
  awaitPods(box, 3);
  CHECK(settledGroups(box, "1: 1") == "1: 1");
  box.kubectl({"delete", "job/w"});
  awaitPods(box, 0);

  box.limit("pods: 2");
  box.create(Manifest{"Deployment", "replicas: 5"});
  awaitPods(box, 2);
  CHECK(settledGroups(box, "5: 5") == "5: 5");
  std::this_thread::sleep_for(std::chrono::seconds(2));
  box.kubectl({"scale", "deployment/w", "--replicas", "2"});
  CHECK(settledGroups(box, "2: 2") == "2: 2");
}

TEST_CASE("serve: pods with no owner are one batch of one role" * needsWebhook()) {
  const Webhook webhook;
  const Sandbox& box = webhook.box;
  const auto create = [&](const std::string& name, const std::string& role) {
    return tryCreate(box, Manifest{.kind = "Pod",
                                   .metadata = "annotations: {gangline.dev/workers: '2'}, labels: "
                                               "{gangline.dev/gang: g, gangline.dev/role: " +
                                               role + "}",
                                   .name = name})
        .err;
  };
  CHECK(create("a", "worker") + create("b", "worker") == "");
  awaitPods(box, 2);
  CHECK(groupsIn(box) == "2: 2");
  CHECK(create("c", "ps") == Has{"cannot tell how many would have ps"});
  box.endPods();
  CHECK(settledGroups(box, "").empty());
  CHECK(create("d", "worker") == Has{"not a gang: the ended pods of an earlier batch count as members"});
}

TEST_CASE("serve: groups that cannot go hold up no others" * needsWebhook()) {
  const Webhook webhook;
  const Sandbox& box = webhook.box;
  for (const char* name : {"a", "b", "c", "d", "e"}) box.create(Manifest{.name = name});
  awaitPods(box, 5);
  for (const Json& group : box.list(volcanoGroups)) {
    box.kubectl({"patch", volcanoGroups, at(group, "/metadata/name"), "--type=merge", "-p",
                 R"({"metadata": {"finalizers": ["example.org/keep"]}})"});
  }
  box.kubectl({"delete", volcanoGroups, "--all", "--wait=false"});
  webhook.replica->process.signal(SIGKILL);
  const Replica next(webhook.installation);
  CHECK(eventually([&] { return countLines(awaitEvent(box, "GangUpkeepFailed")) >= 5; }));
  CHECK(awaitEvent(box, "GangUpkeepFailed") == Has{"Job: PodGroup/e-"});
}

TEST_CASE("serve: a scheduler whose groups it may not list keeps no other's from being released" *
          needsWebhook()) {
  Webhook webhook;
  const Sandbox& box = webhook.box;
  Json role = webhook.installation.object("ClusterRole");
  std::erase_if(role.at("rules").get_ref<Json::array_t&>(),
                [](const Json& rule) { return at(rule, "/apiGroups/0") == "scheduling.x-k8s.io"; });
  box.kubectl({"apply", "-f", "-"}, role.dump());
  webhook.restart();
  box.create(Manifest{.spec = "parallelism: 2"});
  awaitPods(box, 2);
  CHECK(box.list(volcanoGroups).size() == 1);
  box.endPods();
  CHECK(settledGroups(box, "").empty());
  CHECK(webhook.replica->metric("upkeep_failures_total") > 0);
}

TEST_CASE("serve: first pods at once on two replicas name one group, and then cost no lookup" *
          needsWebhook()) {
  const Installation installation;
  const std::array<Replica, 2> replicas = {Replica(installation), Replica(installation)};
  const Sandbox box;
  box.kubectl({"label", "namespace", box.name(), "gangline.dev/enabled=true"});
  // No controller looks after it, and so none deletes the pod below.
  const Json pod =
      podOfJob(store(box, yaml(Manifest{.spec = "parallelism: 32, managedBy: example.org/nobody"})));

  Json answers(32, nullptr);
  forEachOnThreads(answers.size(), answers.size(),
                   [&](std::size_t i) { answers[i] = patched(pod, replicas.at(i % 2).review(pod)); });
  CHECK(replicas[0].metric("review_lookups_total") == 1);
  CHECK(groupsIn(box).empty());
  store(box, answers[0]);
  awaitPods(box, 1);
  CHECK(valuesAt(answers, volcanoKey()) == std::set{at(box.only(volcanoGroups), "/metadata/name")});

  Json patch;
  CHECK(eventually([&] {
    patch = Json::parse(fromBase64(replicas[0].review(pod).at("patch")).value_or(""));
    return patch.size() == 6;
  }));
  CHECK(valuesAt(patch, "/path") ==
        std::set<std::string>{"/metadata/annotations", labelAt("gangline.dev/gang"),
                              labelAt("gangline.dev/group"), labelAt("gangline.dev/role"),
                              labelAt("gangline.dev/served"), "/spec/schedulerName"});
  box.kubectl({"delete", "namespace", box.name(), "--wait=false"});
}

TEST_CASE("serve: a pod beyond the planned count is gated, and costs no lookup" * needsWebhook()) {
  const Installation installation;
  const Replica replica(installation);
  const Sandbox box;
  box.kubectl({"label", "namespace", box.name(), "gangline.dev/enabled=true"});
  const Json pod =
      podOfJob(store(box, yaml(Manifest{.spec = "parallelism: 2, managedBy: example.org/nobody"})));
  const auto admitted = [&] { return patched(pod, replica.review(pod)); };
  const auto gate = [&] { return at(admitted(), "/spec/schedulingGates/0/name"); };
  store(box, admitted());
  REQUIRE_SOON(gate(), "(absent)");
  const double lookups = replica.metric("review_lookups_total");
  store(box, admitted());
  REQUIRE_SOON(gate(), "gangline.dev/sizing");
  CHECK(replica.metric("review_lookups_total") == lookups);
  box.kubectl({"delete", "namespace", box.name(), "--wait=false"});
}

TEST_CASE("serve: a request's own word creates nothing" * needsWebhook()) {
  const Installation installation;
  const Replica replica(installation);
  const Sandbox box;
  const Json job = store(box, yaml(Manifest{.spec = "parallelism: 2, suspend: true"}));
  Json pod = podOfJob(job);
  CHECK(at(replica.review(pod), "/patch") == "(absent)");

  pod["metadata"]["labels"]["gangline.dev/enabled"] = "true";
  CHECK(at(patched(pod, replica.review(pod)), "/spec/schedulingGates/0/name") == "gangline.dev/sizing");
  box.kubectl({"label", "namespace", box.name(), "gangline.dev/enabled=true"});
  pod["metadata"]["ownerReferences"][0]["uid"] = "made-up";
  CHECK(at(replica.review(pod), "/status/message") ==
        "its owner Job/w is not on the cluster, or has another uid");
  pod["metadata"]["namespace"] = "nowhere";
  CHECK(at(replica.review(pod), "/status/message") == R"(there is no namespace "nowhere")");
  CHECK(box.list(std::string(volcanoGroups) + ",events").size() == box.list("events").size());
  CHECK_FALSE(box.kubectl({"get", "events", "-o", "yaml"}) == Has{"gangline"});
}

}  // namespace gangline::test
