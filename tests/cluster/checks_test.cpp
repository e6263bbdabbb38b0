#include "cluster/sandbox.hpp"
#include "manifest/base64.hpp"
#include "manifest/text.hpp"

namespace gangline::test {
namespace {

/// A real mutating webhook, for the pods of one namespace.
class Injector {
 public:
  Injector(const Sandbox& box, const std::string& patch) {
    const std::string pem = dir_.path("pem");
    outputOf({"openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=hook", "-addext",
              "subjectAltName=IP:127.0.0.1", "-keyout", pem, "-out", dir_.path("crt")});
    dir_.write("pem", readFile(pem) + readFile(dir_.path("crt")));
    server_ = std::make_unique<WebServer>(
        [patch = toBase64(yaml(patch).dump())](const WebRequest& request) {
          Json review = {{"apiVersion", "admission.k8s.io/v1"}, {"kind", "AdmissionReview"}};
          review["response"] = {{"uid", Json::parse(request.body)["request"]["uid"]},
                                {"allowed", true},
                                {"patchType", "JSONPatch"},
                                {"patch", patch}};
          return WebReply{200, review.dump()};
        },
        pem);
    box.create(
        "{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, metadata: "
        "{name: " +
        box.name() +
        "}, webhooks: [{name: inject.example.org, sideEffects: None, admissionReviewVersions: [v1], "
        "clientConfig: {url: '" +
        server_->url() + "', caBundle: " + toBase64(readFile(dir_.path("crt"))) +
        "}, namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: " + box.name() +
        "}}, rules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}]}");
    REQUIRE(eventually([&] {
      return Cluster::shared().objections(box.placed(Manifest{"Pod"})).empty() && !reviews().empty();
    }));
  }

  [[nodiscard]] std::vector<WebRequest> reviews() const { return server_->requests(); }

 private:
  TempDir dir_;
  std::unique_ptr<WebServer> server_;
};

/// Exit 1, nothing created, and one line that ends in a remedy.
void checkPlainFailure(const Outcome& outcome, const std::string& fact, const std::string& remedy) {
  CHECK(outcome.status == 1);
  CHECK(outcome.out == "");
  CHECK_MESSAGE(countLines(outcome.err) == 1, outcome.err);
  CHECK(outcome.err == Has{fact});
  CHECK(outcome.err.substr(outcome.err.find(';') + 1) == Has{remedy});
}

}  // namespace

TEST_CASE("the gang is sized from what admission makes of its pods" * needsKubernetes()) {
  const Sandbox box;
  box.create(
      R"({apiVersion: v1, kind: LimitRange, metadata: {name: l}, spec: {limits: [{type: Container, defaultRequest: {memory: 1Gi}}]}}
---
{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: heavy}, handler: heavy, overhead: {podFixed: {cpu: 250m}}})");
  const Injector injector(box,
                          "[{op: add, path: /spec/containers/-, value: {name: mesh, image: i, resources: "
                          "{requests: {cpu: 100m, memory: 128Mi}}}}]");
  const Manifest job{.spec = "parallelism: 2", .podSpec = "runtimeClassName: heavy"};
  const std::size_t earlier = injector.reviews().size();
  box.submit(job, under("coscheduling"));
  // 2 x (1 + 0.25 + 0.1) CPUs, and 2 x (1024 + 128) MiB.
  CHECK(canonical(box.only("podgroups.scheduling.x-k8s.io")["spec"]["minResources"]) ==
        R"({"cpu":"2700m","memory":"2304Mi"})");
  const Json probe = Json::parse(injector.reviews().at(earlier).body)["request"];
  CHECK(probe["dryRun"] == true);
  CHECK(probe["object"]["metadata"].dump() != Has{"group"});

  box.succeed("delete", {"w"});
  box.submit(job, under("yunikorn"));
  const Json groups =
      yaml(at(box.only("jobs")["spec"]["template"], annotationAt("yunikorn.apache.org/task-groups")));
  CHECK(canonical(groups[0]["minResource"]) == R"({"cpu":"1350m","memory":"1152Mi"})");
}

TEST_CASE("a webhook that takes the pods from their scheduler is noticed" * needsKubernetes()) {
  const Sandbox box;
  const Injector injector(box, "[{op: add, path: /spec/schedulerName, value: yunikorn}]");
  const Outcome outcome = box.attempt("submit", under("volcano") + Words{"--strict"}, Manifest{});
  CHECK(outcome.status == 2);
  CHECK(outcome.err ==
        Has{"not a gang: a webhook changes the schedulerName of role main from \"volcano\" to \"yunikorn\""});
  CHECK(box.contents() == "");
}

TEST_CASE("Kueue is expected to gate a pod" * needsKubernetes()) {
  const Sandbox box;
  const Outcome unheld = box.submit(loosePods(2, "a"), under("kueue"));
  CHECK(unheld.err == Has{"not a gang: Kueue did not hold a dry run"});
  CHECK(unheld.err == Has{"guarantee none"});
  const Injector injector(
      box, "[{op: add, path: /spec/schedulingGates, value: [{name: kueue.x-k8s.io/admission}]}]");
  CHECK(box.submit(loosePods(2, "b"), under("kueue")).err != Has{"warning"});
}

TEST_CASE("a quota with no room for YuniKorn's placeholders is noticed" * needsKubernetes()) {
  const Sandbox box;
  box.limit("pods: 6");
  const auto tryOut = [&](const std::string& scheduler, const char* spec) {
    return box.submit(Manifest{.spec = spec}, under(scheduler) + Words{"--dry-run=server"}).err;
  };
  CHECK(tryOut("yunikorn", "parallelism: 4") ==
        Has{"not a gang: with its placeholders the gang needs 8 pods, and the ResourceQuota q allows 6"});
  CHECK(tryOut("yunikorn", "parallelism: 3") != Has{"warning"});
  CHECK(tryOut("volcano", "parallelism: 4") != Has{"warning"});
}

TEST_CASE("a group of the user's is looked up on the cluster" * needsKubernetes()) {
  const Sandbox box;
  const Manifest job{.spec = "parallelism: 2",
                     .podMetadata = "annotations: {scheduling.k8s.io/group-name: mine}"};
  const Words strict = {"--scheduler", "volcano", "--strict"};
  CHECK(box.attempt("submit", strict, job).err == Has{"the pods wait until it exists"});
  box.create(
      "{apiVersion: scheduling.volcano.sh/v1beta1, kind: PodGroup, metadata: {name: mine}, spec: {minMember: "
      "2, queue: team}}");
  const std::string before = canonical(box.only(volcanoGroups));
  CHECK(box.succeed("fit", strict, job).err == "");
  CHECK(box.submit(job, strict).err == Has{"guarantee whole"});
  CHECK(canonical(box.only(volcanoGroups)) == before);
}

TEST_CASE("submit counts a warning that many workloads have" * needsKubernetes()) {
  std::string manifests;
  for (int i = 0; i < 8; ++i) {
    manifests += Manifest{.kind = "Deployment", .spec = "replicas: 2", .name = "w" + std::to_string(i)};
  }
  const std::string said = Sandbox().submit(manifests, under("kueue") + Words{"--dry-run=client"}).err;
  CHECK(said == Has{"warning: and 3 more: not a gang"});
  CHECK_FALSE(said == Has{"Deployment/w5: not a gang"});
}

TEST_CASE("a StatefulSet's claims do not fail the dry run, and pods that would be refused do" *
          needsKubernetes()) {
  const Sandbox box;
  box.submit(
      R"({apiVersion: apps/v1, kind: StatefulSet, metadata: {name: s}, spec: {selector: {matchLabels: {a: b}},
    volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}],
    template: {metadata: {labels: {a: b}}, spec: {containers: [{name: c, image: i, volumeMounts: [{name: data, mountPath: /d}]}]}}}})");

  const Words flags = under("volcano") + Words{"--priority-class", "none-such"};
  CHECK(box.attempt("submit", flags, Manifest{}).err ==
        Has{"cannot create the pods of role main: no PriorityClass with name none-such"});
  CHECK(box.contents() == "PodGroup StatefulSet");
  box.submit(Manifest{}, flags + Words{"--skip-checks"});
  CHECK(box.contents() == "Job PodGroup PodGroup StatefulSet");
}

TEST_CASE("a queue that is missing or closed stops it before anything is created" * needsKubernetes()) {
  const Sandbox box;
  box.create(R"({apiVersion: scheduling.volcano.sh/v1beta1, kind: Queue, metadata: {name: shut}}
---
{apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: held}, spec: {clusterQueue: all, stopPolicy: Hold}}
---
{apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: idle}, spec: {clusterQueue: gone}})");
  const Words patch = {"patch", "--subresource", "status", "--type", "merge", "-p"};
  box.kubectl(patch + Words{R"({"status": {"state": "Closed"}})", "queues.scheduling.volcano.sh/shut"});
  box.kubectl(
      patch +
      Words{
          R"({"status": {"conditions": [{"type": "Active", "status": "False", "reason": "R", "message": "no ClusterQueue",
                                "lastTransitionTime": "2026-01-01T00:00:00Z"}]}})",
          "localqueue/idle"});
  const std::string input =
      "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}}\n" + std::string(Manifest{});
  for (const Words& row :
       std::vector<Words>{{"volcano", "nope", "there is no Queue nope"},
                          {"volcano", "shut", "the Queue shut is Closed"},
                          {"kueue", "nope", "there is no LocalQueue nope in the namespace " + box.name()},
                          {"kueue", "held", "is on hold"},
                          {"kueue", "idle", "is not active (no ClusterQueue)"}}) {
    checkPlainFailure(box.attempt("submit", {"--scheduler", row[0], "--queue", row[1]}, input), row[2],
                      "--queue");
  }
  checkPlainFailure(box.attempt("submit", under("kueue") + Words{"--priority-class", "high"}, input),
                    "no WorkloadPriorityClass high", "create it");
  box.kubectl({"annotate", "namespace", box.name(), "scheduling.volcano.sh/queue-name=shut"});
  checkPlainFailure(box.attempt("submit", {"--scheduler", "volcano"}, input), "the Queue shut is Closed",
                    "--queue");
  CHECK(box.attempt("fit", {"--scheduler", "volcano"}, input).out == Has{"the Queue shut is Closed"});
  CHECK(box.contents() == "");
}

TEST_CASE("the scheduler's API version is found by discovery" * needsKubernetes()) {
  const Sandbox box;
  // The plugin writes v3 or v2.
  const Words flags = {"--scheduler",  "versioned",
                       "--plugin-dir", buildPath("tests/fixtures"),
                       "--set",        "plugins.versioned.echo=true"};
  const auto serve = [&](const std::string& version) {
    box.kubectl({"delete", "crd", "echos.test.example.org", "--ignore-not-found"});
    box.create(looseCrd("test.example.org", version, "Echo"));
    REQUIRE(eventually([&] {
      return run(Cluster::shared().kubectl({"get", "--raw", "/apis/test.example.org/" + version + "/echos"}))
                 .status == 0;
    }));
  };
  checkPlainFailure(box.attempt("submit", flags, Manifest{}), "does not serve Echo in test.example.org",
                    "install versioned with its CRDs");
  serve("v1");
  checkPlainFailure(box.attempt("submit", flags, Manifest{}), "serves Echo as test.example.org/v1",
                    "upgrade");
  serve("v2");
  CHECK(box.submit(Manifest{}, flags).out == Has{"echo.test.example.org/echo created"});
  CHECK(at(render(Manifest{}, flags)["Echo"], "/apiVersion") == "test.example.org/v3");
}

TEST_CASE("each common failure is one plain sentence with its remedy" * needsKubernetes()) {
  const Sandbox box;
  const TempDir dir;
  const auto submitWith = [&](const std::string& kubeconfig) {
    return box.attempt("submit", under("volcano") + Words{"--kubeconfig", dir.write("config", kubeconfig)},
                       Manifest{});
  };
  const std::string closedPort = WebServer([](const WebRequest&) { return WebReply(); }).url();
  checkPlainFailure(submitWith(kubeconfigWith("server: '" + closedPort + "'")),
                    "cannot reach the cluster at " + closedPort + " (Connection refused)",
                    "check that it is up");

  const Outcome expired = submitWith(kubeconfigWith(sharedEndpoint(), "token: long-since-expired"));
  checkPlainFailure(expired, "does not accept the credentials of the user \"u\", which may have expired",
                    "log in again");
  CHECK(expired.err != Has{"long-since"});

  box.kubectl({"create", "serviceaccount", "nobody"});
  const std::string token = box.kubectl({"create", "token", "nobody"});
  checkPlainFailure(submitWith(kubeconfigWith(sharedEndpoint(), "token: " + token)),
                    ":nobody\" may not create podgroups.scheduling.volcano.sh in the namespace " + box.name(),
                    "ask an administrator for a Role");

  for (const auto& scheduler : installableSchedulers()) {
    const Words flags = under(scheduler) + Words{"--kubeconfig", Cluster::shared().file("kubeconfig")};
    const std::string pod =
        "{apiVersion: v1, kind: Pod, metadata: {name: p, namespace: nowhere}, spec: {containers: [{name: c, "
        "image: i}]}}";
    checkPlainFailure(gangline(Words{"submit"} + flags, "---\n" + pod),
                      "the namespace nowhere does not exist", "kubectl create namespace nowhere");
  }

  const Middleman withoutVolcano([](const WebRequest& request, const Middleman::Forward& forward) {
    return request.target == Has{"volcano"} ? WebReply{404, "404 page not found"} : forward();
  });
  checkPlainFailure(box.attempt("submit", under("volcano") + withoutVolcano.flags(), Manifest{}),
                    "does not serve PodGroup in scheduling.volcano.sh", "install volcano");
}

}  // namespace gangline::test
