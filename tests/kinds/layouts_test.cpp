#include "support/shapes.hpp"

namespace gangline::test {
namespace {

std::string smallPod() { return templateOf("1", "1Gi"); }

std::string replicatedJob(const std::string& name, const std::string& own, const std::string& job = "") {
  return "{name: " + name + ", template: {spec: {template: " + smallPod() + ", " + job + "}}, " + own + "}";
}

std::string jobSet(const std::string& jobs, const std::string& more = "") {
  return custom("jobset.x-k8s.io/v1alpha2", "JobSet", "replicatedJobs: [" + jobs + "], " + more);
}

std::string leaderWorkerSet(const std::string& templates, const std::string& more = "") {
  return custom("leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet",
                "leaderWorkerTemplate: {workerTemplate: " + smallPod() + ", " + templates + "}, " + more);
}

std::string replicaSpec(const std::string& name, const std::string& replicas = "null",
                        const std::string& pod = smallPod()) {
  return name + ": {replicas: " + replicas + ", template: " + pod + "}, ";
}

std::string pyTorchJob(const std::string& roles, const std::string& more = "") {
  return custom("kubeflow.org/v1", "PyTorchJob", "pytorchReplicaSpecs: {" + roles + "}, " + more);
}

std::string mpiJob(const std::string& version, const std::string& workers, const std::string& more = "") {
  return custom(
      "kubeflow.org/" + version, "MPIJob",
      "mpiReplicaSpecs: {" + replicaSpec("Launcher") + replicaSpec("Worker", workers) + "}, " + more);
}

std::string annotated(const std::string& manifest, const std::string& annotations) {
  return replaced(manifest, "namespace: ml,", "namespace: ml, annotations: {" + annotations + "},");
}

Words starterKinds() { return {"--config", sourcePath("templates/kinds.yaml")}; }

}  // namespace

TEST_CASE("JobSet, LeaderWorkerSet and Kubeflow's jobs have the right members and first wave") {
  const std::string driver = replicatedJob("driver", "") + ", ";
  const std::string tiny = templateOf("10m", "1Mi");
  const std::vector<std::pair<std::string, std::string>> rows = {
      {jobSet(driver + replicatedJob("w", "replicas: 3", "parallelism: 2")),
       "1 x (1, 1024Mi) + 6 x (1, 1024Mi) = (7, 7168Mi), 7 first"},
      {jobSet(replicatedJob("w", "replicas: 2", "parallelism: 8, completions: 3")), "(6, 6144Mi), 6 first"},
      {jobSet(replicatedJob("w", "", "completions: 5")), "(1, 1024Mi), 1 first"},
      {jobSet(driver + replicatedJob("w", "replicas: 3"), "startupPolicy: {startupPolicyOrder: InOrder}"),
       "(4, 4096Mi), 1 first"},
      {jobSet(driver + replicatedJob("a", "replicas: 2") + ", " +
              replicatedJob("b", "replicas: 4, dependsOn: [{name: a, status: Ready}]")),
       "(7, 7168Mi), 3 first"},
      {annotated(jobSet(replicatedJob("w", "replicas: 2", "parallelism: 3")),
                 "alpha.jobset.sigs.k8s.io/exclusive-topology: z"),
       "(6, 6144Mi), 2 first"},
      {annotated(
           jobSet(replicatedJob("w", "", "parallelism: 3")),
           "alpha.jobset.sigs.k8s.io/exclusive-topology: z, alpha.jobset.sigs.k8s.io/node-selector: 'true'"),
       "3 first"},
      {annotated(leaderWorkerSet("size: 4"), "leaderworkerset.sigs.k8s.io/exclusive-topology: z"),
       "(4, 4096Mi), 1 first"},
      {leaderWorkerSet("size: 4"), "4 x (1, 1024Mi) = (4, 4096Mi), 4 first"},
      {leaderWorkerSet("size: 4", "replicas: 2, startupPolicy: LeaderReady"),
       "8 x (1, 1024Mi) = (8, 8192Mi), 2 first"},
      {leaderWorkerSet("size: 4, leaderTemplate: " + templateOf("2", "1Gi"), "replicas: 3"),
       "1 x (2, 1024Mi) + 3 x (1, 1024Mi) = (5, 4096Mi), 4 first"},
      {pyTorchJob(replicaSpec("master") + replicaSpec("WORKER", "3", tiny)),
       "1 x (1, 1024Mi) + 3 x (50m, 10Mi) = (1150m, 1054Mi), 4 first"},
      {pyTorchJob(replicaSpec("Worker", "4", tiny), "nprocPerNode: '8', elasticPolicy: {minReplicas: 2}"),
       "2 of 4 x (10m, 1Mi) = (20m, 2Mi), 2 first"},
      {custom("kubeflow.org/v1", "TFJob",
              "tfReplicaSpecs: {" + replicaSpec("Chief") + replicaSpec("PS", "2") +
                  replicaSpec("Worker", "4") + "}"),
       "(7, 7168Mi), 7 first"},
      {mpiJob("v2beta1", "null"), "1 x (1, 1024Mi) + 0 x"},
      {mpiJob("v2beta1", "4", "slotsPerWorker: 8"), "(5, 5120Mi), 5 first"},
      {mpiJob("v2beta1", "4", "launcherCreationPolicy: WaitForWorkersReady"), "(5, 5120Mi), 4 first"},
      {mpiJob("v1", "2"), "1 x (1, 1024Mi, 5Gi ephemeral-storage) + 2 x"},
  };
  for (const auto& row : rows) CHECK(shapeOf(row.first) == Has{row.second});
}

TEST_CASE("what a gang cannot mirror is a warning, where it applies") {
  const std::string several = leaderWorkerSet("size: 2", "replicas: 3");
  CHECK(render(several, under("kai")).warnings == Has{"all 6 pods start together"});
  CHECK(render(several, under("kueue")).warnings.empty());
  CHECK(render(leaderWorkerSet("size: 2"), under("kai")).warnings.empty());
}

TEST_CASE(
    "Kubeflow's schedulingPolicy stays, and its spare pods are workers; a Job's own gang is a conflict") {
  const std::string job = pyTorchJob(replicaSpec("Master") + replicaSpec("Worker", "4"),
                                     "runPolicy: {schedulingPolicy: {minAvailable: 3}}");
  const Rendered rendered = render(job, under("volcano"));
  CHECK(at(rendered["PyTorchJob"], "/spec/runPolicy/schedulingPolicy/minAvailable") == "3");
  CHECK(at(rendered["PodGroup"], "/spec/minTaskMember") == R"({"master":1,"worker":2})");
  CHECK(refusal(Manifest{"Job", "scheduling: {policy: {gang: {minCount: 2}}}"},
                under("volcano") + Words{"--overwrite"}) ==
        Has{"spec.scheduling: has settings that cannot be carried over"});
  CHECK(refusal(Manifest{"Job", "scheduling: {policy: {gang: {}}}"}, under("volcano")) ==
        Has{"spec.scheduling: asks"});
}

TEST_CASE("an operator's workload that lacks its pods is refused by field") {
  const std::vector<std::pair<std::string, std::string>> rows = {
      {jobSet(""), "spec.replicatedJobs: is missing or empty"},
      {jobSet("{name: a}"), "spec.replicatedJobs[0].template.spec.template: is required"},
      {pyTorchJob(replicaSpec("Worker", "'2'")),
       "spec.pytorchReplicaSpecs.Worker.replicas: must be a whole number"},
      {pyTorchJob(replicaSpec("Worker", "2", "{spec: {}}")),
       "spec.pytorchReplicaSpecs.Worker.template.spec.containers: a pod needs"},
      {pyTorchJob(replicaSpec("Worker", "2", templateOf("lots", "1"))),
       "Worker.template.spec.containers[0].resources.requests.cpu:"},
      {leaderWorkerSet("size: 0"), "spec.leaderWorkerTemplate.size: must be a whole number from 1"},
  };
  for (const auto& row : rows) CHECK(refusal(row.first, under("volcano")) == Has{row.second});
}

TEST_CASE("a few lines of config make a gang of any kind") {
  const std::string boost =
      custom("kubeflow.org/v1", "XGBoostJob",
             "xgbReplicaSpecs: {" + replicaSpec("Master") + replicaSpec("Worker", "2") + "}");
  const TempDir dir;
  // As the first release's starter declared it.
  const Words old = {"--config", dir.write("old.yaml", R"(kinds:
  XGBoostJob.kubeflow.org:
    roles:
    - {each: spec.xgbReplicaSpecs, template: template, replicas: replicas}
    suspend: spec.runPolicy.suspend
    conflicts: [spec.runPolicy.schedulingPolicy]
    endConditions: [Succeeded, Failed])")};
  CHECK(shapeOf(boost, old) == "1 x (1, 1024Mi) + 2 x (1, 1024Mi) = (3, 3072Mi), 3 first");
  const Rendered rendered = render(boost, under("volcano") + old);
  CHECK(rendered.warnings == Has{"spec.xgbReplicaSpecs.Master.replicas: is absent, so it counts as 1"});
  CHECK(at(rendered["XGBoostJob"], "/spec/xgbReplicaSpecs/Worker/template/spec/schedulerName") == "volcano");

  const std::string simulation = custom(
      "example.org/v1", "Simulation",
      "coordinator: {template: " + smallPod() + "}, workers: {count: 5, template: " + smallPod() + "}");
  CHECK(render(simulation, under("volcano")).warnings == Has{"the config's `kinds` can describe it"});
  CHECK(shapeOf(simulation, starterKinds()) == Has{"(6, 6144Mi), 1 first"});
  CHECK(render(simulation, under("kueue") + starterKinds()).warnings ==
        Has{"unless `gangline serve` watches it"});

  const std::string rollout =
      custom("argoproj.io/v1alpha1", "Rollout",
             "replicas: 2, selector: {matchLabels: {app: w}}, template: " + smallPod());
  CHECK(at(explain(rollout, under("kueue") + starterKinds()), "/guarantee") == "none");
  CHECK(refusal(rollout, under("volcano") + starterKinds() +
                             Words{"--pod-template", dir.write("t.yaml", "metadata: {labels: {app: x}}")}) ==
        Has{"the selector matches it"});
}

TEST_CASE("a declared kind can reach into lists, and takes the place of a shipped one") {
  const TempDir dir;
  const Words flags = {"--config", dir.write("c.yaml", R"(kinds:
  Job.batch.volcano.sh:
    roles:
    - {each: spec.tasks, template: template, replicas: [replicas, '["a.b"].hosts'], minAvailable: minAvailable}
    - {name: extra, template: 'spec.extras[1]', optional: true, defaultReplicas: 2}
  TFJob.kubeflow.org:
    roles: [{template: 'spec.pods[name=b].template'}]
)")};
  const std::string tasks =
      "tasks: [{name: t, replicas: 2, a.b: {hosts: 3}, minAvailable: 5, template: " + smallPod() + "}]";
  CHECK(shapeOf(custom("batch.volcano.sh/v1alpha1", "Job", tasks), flags) == Has{"5 of 6 x (1, 1024Mi) ="});
  const std::string more =
      custom("batch.volcano.sh/v1alpha1", "Job", tasks + ", extras: [{}, " + smallPod() + "]");
  CHECK(at(render(more, under("volcano") + flags)["Job"], "/spec/extras/1/spec/schedulerName") == "volcano");
  CHECK(shapeOf(more, flags) == Has{"7 first"});
  CHECK(shapeOf(
            custom("kubeflow.org/v1", "TFJob", "pods: [{name: a}, {name: b, template: " + smallPod() + "}]"),
            flags) == Has{"1 first"});
  const std::string twice =
      dir.write("twice.yaml", "kinds: {T.a.org: {roles: [{template: spec.t}, {name: b, template: spec.t}]}}");
  CHECK(refusal(custom("a.org/v1", "T", "t: " + smallPod()), under("volcano") + Words{"--config", twice}) ==
        Has{"spec.t: is the template of two roles"});
  CHECK(shapeOf(Manifest{"Job", "parallelism: 2"}, flags) == Has{"2 first"});
}

TEST_CASE("a kind that is declared wrongly is refused where it is declared") {
  const TempDir dir;
  const std::vector<std::pair<std::string, std::string>> rows = {
      {"Thing: {roles: [{template: a}]}", "KIND.GROUP"},
      {"Job.batch: {roles: [{template: a}]}", "KIND.GROUP"},
      {"things.a.org: {roles: [{template: a}]}", "KIND.GROUP"},
      {"Thing.v1.a.org: {roles: [{template: a}]}", "KIND.GROUP"},
      {"Thing.a.org: {roles: [{template: $a}]}", "is not the path of a field"},
      {"Thing.a.org: {}", "roles: needs at least one role"},
      {"Thing.a.org: {roles: [{template: a, later: true}]}", "not `later`"},
      {"Thing.a.org: {roles: [{replicas: a}]}", "roles[0].template: is required"},
      {"Thing.a.org: {roles: [{template: a, replica: b}]}", R"(did you mean "replicas"?)"},
      {"Thing.a.org: {roles: [{template: a, replicas: 3}]}", "use `defaultReplicas`"},
      {"Thing.a.org: {roles: [{template: 'a[*].b'}]}", "is not the path of a field"},
      {"Thing.a.org: {roles: [{template: a..b}]}", "is not the path of a field"},
      {"Thing.a.org: {roles: [{template: /a/b}]}", "is not the path of a field"},
  };
  for (const auto& row : rows) {
    const std::string error = refusal(
        Manifest{}, under("volcano") + Words{"--config", dir.write("c.yaml", "kinds:\n  " + row.first)});
    CHECK(error == Has{"c.yaml:2: "});
    CHECK(error == Has{row.second});
  }
}

}  // namespace gangline::test
