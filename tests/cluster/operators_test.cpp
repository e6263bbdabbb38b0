// Operators' kinds on a real API server. No operator runs, so a test plays its part.

#include <algorithm>
#include <map>
#include <set>

#include "cluster/sandbox.hpp"
#include "manifest/text.hpp"
#include "support/shapes.hpp"

namespace gangline::test {
namespace {

/// As kubectl takes it. Two API groups have a SparkApplication.
std::string typeOf(const Json& object) {
  return at(object, "/kind") + "." + split(at(object, "/apiVersion"), '/').front();
}

/// What the cluster accepts of `input`, object by object, as it comes out of each plugin, with all that is
/// added.
std::string renderedWhereAccepted(const std::string& input, std::set<std::string>& kinds) {
  const std::vector<Json> given = objectsOf(input);
  std::map<std::string, bool> accepted;
  std::string text;
  for (const auto& scheduler : installableSchedulers()) {
    const auto flags = flagsForUpstream(input, scheduler);
    if (!flags) continue;
    for (const Json& object : objectsOf(render(input, *flags).text)) {
      const std::string record = at(object, annotationAt("gangline.dev/applied"));
      const auto isIts = [&](const Json& old) {
        return old["kind"] == object["kind"] && at(old, "/metadata/name") == at(object, "/metadata/name");
      };
      if (record == "(absent)") continue;
      if (record != Has{"createdBy"}) {
        const std::string old = std::ranges::find_if(given, isIts)->dump();
        if (!accepted.contains(old)) accepted[old] = Cluster::shared().objections(old).empty();
        if (!accepted[old]) continue;
      }
      kinds.insert(at(object, "/kind"));
      text += object.dump();
    }
  }
  return text;
}

}  // namespace

TEST_CASE("what the API server accepted of the upstream manifests, it accepts under every plugin" *
          needsKubernetes() * needsUpstream()) {
  const Cluster& cluster = Cluster::shared();
  CHECK(cluster.objections(example("spark") + "  schedulerName: misplaced\n") == Has{"unknown field"});
  std::set<std::string> namespaces;
  std::set<std::string> kinds;
  for (const auto& entry : std::filesystem::directory_iterator(upstream() / "manifests")) {
    if (entry.path().extension() != ".yaml") continue;
    const std::string input = readFile(entry.path());
    for (const Json& object : objectsOf(input)) {
      const std::string name = at(object, "/metadata/namespace");
      if (name != "(absent)" && namespaces.insert(name).second) {
        run(cluster.kubectl({"create", "namespace", name}));
      }
    }
    const std::string rendered = renderedWhereAccepted(input, kinds);
    if (!rendered.empty()) CHECK_MESSAGE(cluster.objections(rendered) == "", entry.path().string());
  }
  CHECK(join({kinds.begin(), kinds.end()}, " ") ==
        "CronJob Deployment FlinkDeployment Job JobSet LeaderWorkerSet MPIJob Pod PodGroup PyTorchJob "
        "RayCluster RayJob "
        "RayService ReplicaSet ScheduledSparkApplication SparkApplication StatefulSet TFJob");
}

TEST_CASE("the API server accepts every example with a pod template, under every plugin" *
          needsKubernetes()) {
  std::string input;
  for (const auto& name : portableExamples()) input += example(name);
  input += application({"name: a", "name: b, replicas: 3, minAvailable: 2"});
  for (const auto& scheduler : installableSchedulers()) {
    const Words flags = {"--priority-class", "high", "--pod-template",
                         sourcePath("templates/pod/gpu-nodes.yaml")};
    CHECK_MESSAGE(Cluster::shared().objections(render(input, under(scheduler) + flags).text) == "",
                  scheduler);
  }
}

TEST_CASE("an operator's workload is submitted, owns its group, and is deleted with it" * needsKubernetes()) {
  const Sandbox box;
  for (const auto& name : operatorExamples()) {
    CAPTURE(name);
    const Json given = yaml(example(name));
    const std::string kind = at(given, "/kind");
    CHECK(box.submit(example(name)).err != Has{"warning"});
    CHECK(at(box.only(volcanoGroups), "/metadata/ownerReferences/0/uid") ==
          at(box.only(typeOf(given)), "/metadata/uid"));
    CHECK(box.submit(example(name)).err == Has{"nothing was changed"});
    box.succeed("delete", {lowerCase(kind) + "/" + at(given, "/metadata/name")});
    CHECK(box.list(typeOf(given) + "," + volcanoGroups).empty());
  }
}

TEST_CASE("each plugin's group is created first, and deleted with its gang" * needsKubernetes()) {
  const Sandbox box;
  const std::vector<std::pair<std::string, std::string>> rows = {
      {"coscheduling", "podgroups.scheduling.x-k8s.io"},
      {"kai", "podgroups.scheduling.run.ai"},
      {"kube-batch", "podgroups.scheduling.incubator.k8s.io"}};
  for (const auto& row : rows) {
    CAPTURE(row.first);
    CHECK(split(box.submit(example("spark"), under(row.first)).out, '\n').at(1) == Has{"sparkapplication"});
    CHECK(at(box.only(row.second), "/metadata/ownerReferences/0/kind") == "SparkApplication");
    box.succeed("delete", {"etl"});
    CHECK(box.list(row.second + ",sparkapplications.sparkoperator.k8s.io").empty());
  }
  for (const char* plugin : {"kai", "kube-batch"}) {
    CHECK(box.attempt("submit", {"--scheduler", plugin, "--queue", "none"}, example("job")).err ==
          Has{"there is no Queue none"});
  }
}

TEST_CASE("an engine's pods are sized by admission, and a refusal of their likeness is only a warning" *
          needsKubernetes()) {
  const Sandbox box;
  box.create(
      "{apiVersion: v1, kind: LimitRange, metadata: {name: l}, spec: {limits: [{type: Container, "
      "defaultRequest: {cpu: 250m}, max: {memory: 6Gi}}]}}");
  const std::string withSidecar =
      example("flink-native") +
      "  podTemplate: {spec: {containers: [{name: log, image: l, resources: {limits: {memory: 1Gi}}}]}}\n";
  REQUIRE(eventually([&] {
    return box.submit(withSidecar, under("volcano") + Words{"--dry-run=server"}).err == Has{"cpu 5,"};
  }));
  box.submit(withSidecar);
  CHECK(at(box.only(volcanoGroups), "/spec/minResources") == R"({"cpu":"5","memory":"18Gi"})");

  CHECK(box.submit(replaced(example("spark"), "4g", "8g")).err == Has{"its real pods may be refused too"});
  const Outcome refused = box.attempt("submit", under("volcano"), replaced(example("jobset"), "2Gi", "8Gi"));
  CHECK(refused.status != 0);
  CHECK(refused.err == Has{"the pods of role worker"});
  CHECK(box.list("jobsets").empty());
}

TEST_CASE("the group of an operator's finished work is released, and not made again" * needsKubernetes()) {
  const std::string succeeded = R"({"conditions": [{"type": "Succeeded", "status": "True"}]})";
  const std::vector<std::pair<std::string, std::string>> rows = {
      {"spark", R"({"applicationState": {"state": "COMPLETED"}, "driverInfo": {}})"},
      {"ray-job", R"({"jobDeploymentStatus": "Failed"})"},
      {"kubeflow-pytorch", succeeded},
      {"jobset",
       R"({"conditions": [{"type": "Completed", "status": "True", "reason": "R", "message": "", "lastTransitionTime": "2026-01-01T00:00:00Z"}]})"},
  };
  const Sandbox box;
  for (const auto& row : rows) {
    CAPTURE(row.first);
    const Json given = yaml(example(row.first));
    box.submit(example(row.first));
    box.succeed("gc", {"--grace", "0"});
    CHECK(box.list(volcanoGroups).size() == 1);
    box.kubectl({"patch", typeOf(given), at(given, "/metadata/name"), "--subresource", "status", "--type",
                 "merge", "-p", R"({"status": )" + row.second + "}"});
    box.succeed("gc", {"--grace", "0"});
    CHECK(box.submit(example(row.first)).err == Has{"has already run"});
    CHECK(box.list(volcanoGroups).empty());
  }
}

TEST_CASE("what an operator has made of a rendered workload does not keep its group from being deleted" *
          needsKubernetes()) {
  const Sandbox box;
  box.create(render(box.placed(example("jobset")), under("volcano")).text);
  const Json owner = box.only("jobsets");
  Json job = owner["spec"]["replicatedJobs"][0]["template"];
  job.update(
      yaml("{apiVersion: batch/v1, kind: Job, metadata: {name: child, ownerReferences: [{apiVersion: "
           "jobset.x-k8s.io/v1alpha2, kind: JobSet, name: pretrain, controller: true, uid: '" +
           at(owner, "/metadata/uid") + "'}]}}"));
  box.create(job.dump());
  CHECK(box.succeed("delete", {"pretrain"}).err != Has{"stays"});
  CHECK(box.list(volcanoGroups).empty());
}

TEST_CASE("gc takes a prebuilt Workload whose workload never came, finalizer and all" * needsKubernetes()) {
  const Sandbox box;
  // As the first release rendered it.
  box.create(
      R"({apiVersion: kueue.x-k8s.io/v1beta2, kind: Workload, spec: {queueName: team, podSets: [{name: driver, count: 1, template: {}}]},
    metadata: {name: g, finalizers: [kueue.x-k8s.io/resource-in-use], labels: {gangline.dev/gang: etl, gangline.dev/group: g},
      annotations: {gangline.dev/applied: '{"v": 1, "scheduler": "kueue", "group": "g", "createdBy": "kueue",
        "for": "SparkApplication.sparkoperator.k8s.io/etl"}'}}})");
  box.succeed("gc", {"--grace", "0"});
  CHECK(box.list("workloads").empty());
}

TEST_CASE("a default LocalQueue that would take the JobManagers is a warning" * needsKubernetes()) {
  const Sandbox box;
  const Words flags = under("kueue") + Words{"--dry-run=server"};
  CHECK(box.submit(example("flink-native"), flags).err != Has{"moves the JobManagers"});
  box.create(
      "{apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: default}, spec: "
      "{clusterQueue: all}}");
  CHECK(box.submit(example("flink-native"), flags).err == Has{"moves the JobManagers"});
  CHECK(box.submit(example("spark"), flags).err != Has{"moves the JobManagers"});
}

TEST_CASE("a declared kind is submitted and deleted, and is safe from a gc that does not know it" *
          needsKubernetes()) {
  const Sandbox box;
  box.create(looseCrd("example.org", "v1", "Simulation"));
  box.kubectl({"wait", "--for", "condition=Established", "crd/simulations.example.org"});
  const Words config = {"--config", sourcePath("templates/kinds.yaml")};
  const std::string pod = "template: " + templateOf("1", "1Gi");
  box.submit(custom("example.org/v1", "Simulation", "coordinator: {" + pod + "}, workers: {" + pod + "}"),
             under("volcano") + config);
  box.succeed("gc", {"--grace", "0"});
  box.succeed("gc", config + Words{"--grace", "0"});
  CHECK(box.attempt("delete", {"w"}).err == Has{"does not know"});
  CHECK(box.list(volcanoGroups).size() == 1);
  box.succeed("delete", config + Words{"simulation/w"});
  CHECK(box.list(std::string("simulations,") + volcanoGroups).empty());
}

}  // namespace gangline::test
