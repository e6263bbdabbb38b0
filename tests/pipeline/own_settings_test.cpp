// What a workload says in its own words reaches the scheduler, or is refused by name. The expected fields are
// those that the schedulers' and the operators' controllers write.
#include <map>
#include <set>

#include "manifest/text.hpp"
#include "support/gangline.hpp"

namespace gangline::test {
namespace {

std::string oneCpuPod(const std::string& more = "") {
  return "{spec: {" + more + (more.empty() ? "" : ", ") +
         "containers: [{name: main, image: i, resources: {requests: {cpu: '1'}}}]}}";
}

std::string objectWith(const std::string& type, const std::string& spec, const std::string& metadata = "") {
  return "---\n{" + type + ", metadata: {name: w, namespace: ml, " + metadata + "}, spec: {" + spec + "}}\n";
}

/// One leader and three workers.
std::string trainingJobWith(const std::string& kind, const std::string& spec,
                            const std::string& workerPod = "") {
  const std::map<std::string, std::string> leaders = {{"PyTorchJob", "pytorchReplicaSpecs: {Master"},
                                                      {"TFJob", "tfReplicaSpecs: {PS"},
                                                      {"MPIJob", "mpiReplicaSpecs: {Launcher"}};
  return objectWith(
      std::string("apiVersion: kubeflow.org/") + (kind == "MPIJob" ? "v2beta1" : "v1") + ", kind: " + kind,
      leaders.at(kind) + ": {replicas: 1, template: " + oneCpuPod() +
          "}, Worker: {replicas: 3, template: " + oneCpuPod(workerPod) + "}}, " + spec);
}

std::string withPolicy(const std::string& kind, const std::string& policy) {
  return trainingJobWith(kind, "runPolicy: {schedulingPolicy: {" + policy + "}}");
}

std::string sparkWith(const std::string& spec, const std::string& executor = "") {
  return objectWith(
      "apiVersion: sparkoperator.k8s.io/v1beta2, kind: SparkApplication",
      "type: Scala, image: i, driver: {cores: 1}, executor: {instances: 2, " + executor + "}, " + spec);
}

std::string rayClusterWith(const Words& groups) {
  Words specs;
  for (const auto& name : groups)
    specs.push_back("{groupName: " + name + ", replicas: 2, template: " + oneCpuPod() + "}");
  return "headGroupSpec: {template: " + oneCpuPod() + "}, workerGroupSpecs: [" + join(specs) + "]";
}

std::string rayWith(const std::string& metadata, const Words& groups = {"work"}) {
  return objectWith("apiVersion: ray.io/v1, kind: RayCluster", rayClusterWith(groups), metadata);
}

Words only(const std::string& scheduler) { return {"--scheduler", scheduler}; }
Words overwritingWith(const std::string& scheduler) { return {"--scheduler", scheduler, "--overwrite"}; }

/// The values of every field of that name, wherever the output has it, but in the user's own policy.
std::string valuesOfField(const Rendered& rendered, const std::string& name) {
  std::set<std::string> values;
  for (const Json& object : rendered.objects) {
    const Json leaves = object.flatten();
    for (const auto& leaf : leaves.items()) {
      if (leaf.key().ends_with("/" + name) && leaf.key() != Has{"schedulingPolicy"} &&
          leaf.key() != Has{"batchSchedulerOptions"}) {
        values.insert(at(leaf.value(), ""));
      }
    }
  }
  return join({values.begin(), values.end()});
}

struct OwnSetting {
  std::string field;
  std::string manifest;
};

std::vector<OwnSetting> inTrainingJobs(const std::string& field, const std::string& value) {
  const std::string policy = field + ": " + value;
  std::vector<OwnSetting> settings;
  for (const char* kind : {"PyTorchJob", "TFJob", "MPIJob"}) {
    settings.push_back({"spec.runPolicy.schedulingPolicy." + field, withPolicy(kind, policy)});
  }
  return settings;
}

/// `fields` has, by scheduler, the field that carries the setting. Under the others it must be refused.
void checkCarriedOrRefused(const std::vector<OwnSetting>& settings, const std::string& value,
                           const std::map<std::string, std::string>& fields, bool isQueue = false) {
  for (const OwnSetting& setting : settings) {
    for (const std::string& scheduler : shippedSchedulers()) {
      INFO(setting.manifest, " under ", scheduler);
      const Words flags = isQueue ? only(scheduler) : under(scheduler);
      if (fields.contains(scheduler)) {
        CHECK(valuesOfField(render(setting.manifest, flags), fields.at(scheduler)) == value);
      } else {
        CHECK(refusal(setting.manifest, flags + Words{"--overwrite"}) ==
              Has{setting.field + ": cannot be carried over"});
      }
    }
  }
}

}  // namespace

TEST_CASE("each setting of each kind is carried to each scheduler, or refused by name") {
  auto queues = inTrainingJobs("queue", "research");
  queues.push_back(
      {"spec.batchSchedulerOptions.queue", sparkWith("batchSchedulerOptions: {queue: research}")});
  checkCarriedOrRefused(queues, "research",
                        {{"kai", "queue"},
                         {"koordinator", "quota.scheduling.koordinator.sh~1name"},
                         {"kube-batch", "queue"},
                         {"kueue", "kueue.x-k8s.io~1queue-name"},
                         {"volcano", "queue"},
                         {"yunikorn", "yunikorn.apache.org~1queue"}},
                        true);

  auto classes = inTrainingJobs("priorityClass", "high");
  classes.push_back({"", sparkWith("batchSchedulerOptions: {priorityClassName: high}")});
  classes.push_back({"", rayWith("labels: {ray.io/priority-class-name: high}")});
  classes.push_back({"", trainingJobWith("TFJob", "", "priorityClassName: high")});
  std::map<std::string, std::string> everywhere;
  for (const std::string& scheduler : shippedSchedulers()) everywhere[scheduler] = "priorityClassName";
  checkCarriedOrRefused(classes, "high", everywhere);
  for (const OwnSetting& setting : classes) {
    for (const char* scheduler : {"kai", "kube-batch", "volcano"}) {
      CHECK(at(render(setting.manifest, under(scheduler))["PodGroup"], "/spec/priorityClassName") == "high");
    }
  }

  checkCarriedOrRefused(
      inTrainingJobs("scheduleTimeoutSeconds", "90"), "90",
      {{"coscheduling", "scheduleTimeoutSeconds"}, {"koordinator", "scheduleTimeoutSeconds"}});

  auto amounts = inTrainingJobs("minResources", "{cpu: '9'}");
  amounts.push_back(
      {"spec.batchSchedulerOptions.resources", sparkWith("batchSchedulerOptions: {resources: {cpu: '9'}}")});
  checkCarriedOrRefused(amounts, "", {});

  for (const OwnSetting& setting : inTrainingJobs("minAvailable", "3")) {
    for (const std::string& scheduler : shippedSchedulers())
      CHECK(explain(setting.manifest, under(scheduler))["minMember"] == 3);
  }
}

TEST_CASE("the strongest setting wins, and explain says where it is from") {
  const TempDir dir;
  const Words config = {"--config",
                        dir.write("config.yaml", "{scheduler: volcano, queue: usual, priorityClass: low}")};
  const std::string own = withPolicy("PyTorchJob", "queue: research");
  const std::string annotated =
      replaced(own, "namespace: ml,", "namespace: ml, annotations: {gangline.dev/queue: noted}");
  const auto queueOf = [&](const std::string& input, const Words& flags = {}) {
    const Json plan = explain(input, config + flags);
    return at(plan, "/queue") + " from " + at(plan, "/sources/queue");
  };
  CHECK(queueOf(withPolicy("PyTorchJob", "")) == "usual from the config");
  CHECK(queueOf(own) == "research from spec.runPolicy.schedulingPolicy.queue");
  CHECK(queueOf(annotated) == R"(noted from metadata.annotations["gangline.dev/queue"])");
  CHECK(queueOf(annotated, {"--queue", "flagged"}) == "flagged from a flag");
  CHECK(gangline(Words{"explain"} + config, own).out == Has{"low (from the config)"});
}

TEST_CASE(
    "where roles differ in priority, the first that names a class counts, whatever the order of a mapping") {
  const std::string low = ": {replicas: 1, template: " + oneCpuPod("priorityClassName: low") + "}";
  const std::string high = ": {replicas: 1, template: " + oneCpuPod("priorityClassName: high") + "}";
  const Words orders = {"Launcher" + high + ", Worker" + low, "Worker" + low + ", Launcher" + high};
  for (const std::string& roles : orders) {
    const Rendered rendered = render(
        objectWith("apiVersion: kubeflow.org/v2beta1, kind: MPIJob", "mpiReplicaSpecs: {" + roles + "}"),
        under("volcano"));
    CHECK(at(rendered["PodGroup"], "/spec/priorityClassName") == "high");
    CHECK(at(rendered["MPIJob"], "/spec/mpiReplicaSpecs/Worker/template/spec/priorityClassName") == "low");
  }
}

TEST_CASE("an exported pod loses the priority of its old class") {
  const Manifest pod{.kind = "Pod", .podSpec = "priority: 0, preemptionPolicy: PreemptLowerPriority"};
  const Json changed = render(pod, under("volcano") + Words{"--priority-class", "high"})["Pod"];
  CHECK(at(changed, "/spec/priority") + at(changed, "/spec/preemptionPolicy") == "(absent)(absent)");
  CHECK(at(render(pod, under("volcano"))["Pod"], "/spec/priority") == "0");
}

TEST_CASE("Volcano's group has what its controller would have given it") {
  const Manifest keyed{
      .kind = "Deployment",
      .spec = "replicas: 4",
      .metadata =
          "annotations: {scheduling.volcano.sh/group-min-member: '2', volcano.sh/sla-waiting-time: 1h}",
      .podMetadata =
          "annotations: {volcano.sh/network-topology-mode: hard, volcano.sh/network-topology-highest-tier: "
          "'1', "
          "volcano.sh/jdb-min-available: '1'}"};
  const Json group = render(keyed, under("volcano"))["PodGroup"];
  CHECK(at(group, "/spec/minMember") == "2");
  CHECK(canonical(group["spec"]["networkTopology"]) ==
        canonical(yaml("{mode: hard, highestTierAllowed: 1}")));
  CHECK(at(group, annotationAt("volcano.sh/jdb-min-available")) == "1");
  CHECK(at(group, annotationAt("volcano.sh/sla-waiting-time")) == "1h");

  const std::string ray = rayWith(
      "labels: {volcano.sh/network-topology-mode: soft, volcano.sh/network-topology-highest-tier-allowed: "
      "'2'}");
  CHECK(canonical(render(ray, under("volcano"))["PodGroup"]["spec"]["networkTopology"]) ==
        canonical(yaml("{mode: soft, highestTierAllowed: 2}")));
  CHECK(refusal(replaced(ray, "soft", "firm"), under("volcano")) == Has{"must be hard or soft"});
}

TEST_CASE("KAI's group has what its pod-grouper would have given it") {
  const Manifest keyed{.spec = "parallelism: 4",
                       .metadata =
                           "labels: {priorityClassName: build, kai.scheduler/preemptibility: preemptible, "
                           "kai.scheduler/node-pool: a100}, "
                           "annotations: {kai.scheduler/topology: dc, "
                           "kai.scheduler/topology-required-placement: example.org/rack, "
                           "kai.scheduler/batch-min-member: '2'}"};
  const Json group = render(keyed, under("kai"))["PodGroup"];
  CHECK(canonical(group["spec"]) ==
        canonical(yaml("{minMember: 2, queue: team, priorityClassName: build, preemptibility: preemptible, "
                       "topologyConstraint: {topology: dc, requiredTopologyLevel: example.org/rack}}")));
  CHECK(at(group, labelAt("kai.scheduler/node-pool")) == "a100");
  CHECK(at(render(Manifest{.kind = "Deployment"}, under("kai"))["PodGroup"], "/spec/priorityClassName") ==
        "inference");
  CHECK(at(render(Manifest{.metadata = "labels: {project: vision}"}, only("kai"))["PodGroup"],
           "/spec/queue") == "vision");
}

TEST_CASE("--overwrite carries another scheduler's queue and minimum, and refuses what it cannot carry") {
  const Manifest queued{.spec = "parallelism: 4",
                        .metadata =
                            "labels: {kueue.x-k8s.io/queue-name: research}, annotations: "
                            "{kueue.x-k8s.io/job-min-parallelism: '3'}"};
  const Json group = render(queued, overwritingWith("volcano"))["PodGroup"];
  CHECK(at(group, "/spec/queue") + " " + at(group, "/spec/minMember") == "research 3");
  CHECK(at(render(queued, overwritingWith("volcano") + Words{"--queue", "other"})["PodGroup"],
           "/spec/queue") == "other");
  CHECK(refusal(queued, overwritingWith("coscheduling")) == Has{R"(queue-name"]: cannot be carried over)"});

  for (const std::string key : {"kueue.x-k8s.io/max-exec-time-seconds", "volcano.sh/jdb-min-available",
                                "kai.scheduler/segment-size"}) {
    CHECK(refusal(Manifest{.podMetadata = "annotations: {" + key + ": x}"}, overwritingWith("yunikorn")) ==
          Has{key + R"("]: cannot be carried over to yunikorn)"});
  }
  const Manifest ranked{.metadata = "labels: {kueue.x-k8s.io/priority-class: urgent}"};
  CHECK(refusal(ranked, overwritingWith("volcano")) == Has{"or pass --priority-class"});
  CHECK(render(ranked, overwritingWith("volcano") + Words{"--priority-class", "high"}).text != Has{"urgent"});
}

TEST_CASE(
    "--overwrite prefers what the workload says to the selected scheduler, and reads labels with no prefix") {
  const Manifest both{.metadata = "labels: {kueue.x-k8s.io/queue-name: theirs}",
                      .podMetadata = "annotations: {scheduling.volcano.sh/queue-name: ours}"};
  CHECK(at(render(both, overwritingWith("volcano"))["PodGroup"], "/spec/queue") == "ours");
  const Manifest plain{.podMetadata = "labels: {queue: root.ml}", .podSpec = "schedulerName: yunikorn"};
  CHECK(at(render(plain, overwritingWith("volcano"))["PodGroup"], "/spec/queue") == "root.ml");
  CHECK(at(render(Manifest{.podMetadata = "labels: {queue: mail}"}, overwritingWith("volcano"))["PodGroup"],
           "/spec/queue") == "(absent)");
}

TEST_CASE(
    "a total minimum is spread over the roles that can spare pods, and one that does not count is named") {
  const std::string key = "scheduling.volcano.sh/group-min-member: ";
  const Json group =
      render(rayWith("annotations: {" + key + "'2'}", {"a", "b"}), under("volcano"))["PodGroup"];
  CHECK(at(group, "/spec/minTaskMember") == R"({"b":1,"head":1})");
  CHECK(render(Manifest{.kind = "Deployment", .metadata = "annotations: {" + key + "'2'}"}, under("volcano"))
            .warnings == Has{R"("2" does not suit its pods, so the minimum is 1)"});
  const Rendered whole = render(
      Manifest{.spec = "parallelism: 4",
               .metadata =
                   "annotations: {kueue.x-k8s.io/job-min-parallelism: '2', gangline.dev/min-available: '4'}"},
      under("kueue"));
  CHECK(whole.warnings == Has{R"("2" is overruled)"});
  CHECK(at(whole["Job"], annotationAt("kueue.x-k8s.io/job-min-parallelism")) == "(absent)");
}

TEST_CASE("an operator's priority class beats the config's, and is refused where it would reach nothing") {
  const TempDir dir;
  const Words config = {"--config", dir.write("config.yaml", "priorityClass: usual")};
  const std::string ranked = withPolicy("MPIJob", "priorityClass: high");
  CHECK(render(ranked, under("kueue") + config).text != Has{"usual"});
  const std::string ownClasses = replaceAll(ranked, "containers:", "priorityClassName: low, containers:");
  CHECK(at(render(ownClasses, under("volcano"))["PodGroup"], "/spec/priorityClassName") == "high");
  CHECK(refusal(ownClasses, under("yunikorn")) == Has{"priorityClass: cannot be carried over"});
}

TEST_CASE("under Kueue a pod keeps a scheduler of its own") {
  CHECK(at(render(Manifest{.podSpec = "schedulerName: bin-packer"}, under("kueue"))["Job"],
           "/spec/template/spec/schedulerName") == "bin-packer");
}

TEST_CASE("what the operator, the scheduler or the API server is certain to refuse is refused first") {
  const std::string rayJob =
      objectWith("apiVersion: ray.io/v1, kind: RayJob", "rayClusterSpec: {" + rayClusterWith({"work"}) + "}");
  CHECK(refusal(rayJob, under("kueue")) == Has{"shutdownAfterJobFinishes"});
  CHECK(explain(replaced(rayJob, "rayClusterSpec", "shutdownAfterJobFinishes: true, rayClusterSpec"),
                under("kueue"))["guarantee"] == "quota");
  CHECK(refusal(rayWith("", {"head"}), under("kueue")) == Has{"called head"});
  CHECK(refusal(rayWith("", {"work", "work"}), under("volcano")) ==
        Has{"workerGroupSpecs[1].groupName: is that of an earlier group"});
  CHECK(refusal(sparkWith("", "cores: '2'"), under("volcano")) ==
        Has{"spec.executor.cores: must be a whole number"});
  CHECK(refusal(sparkWith("sparkConf: {spark.executor.cores: 2}"), under("volcano")) ==
        Has{"put it in quotes"});
}

TEST_CASE("the master is one of an elastic PyTorchJob's minReplicas") {
  CHECK(explain(trainingJobWith("PyTorchJob", "elasticPolicy: {minReplicas: 3, maxReplicas: 7}"),
                under("volcano"))["minMember"] == 3);
}

TEST_CASE("a JobSet asks for the most that its jobs use at one time") {
  const auto job = [](const std::string& name, int pods, const std::string& dependencies = "") {
    return "{name: " + name + ", dependsOn: [" + dependencies +
           "], template: {spec: {parallelism: " + std::to_string(pods) + ", template: " + oneCpuPod() + "}}}";
  };
  const std::string afterA = "{name: a, status: Complete}";
  const std::vector<std::pair<Words, std::string>> rows = {
      {{job("a", 2), job("b", 4, afterA)}, "4"},
      {{job("a", 2), job("b", 4, "{name: a, status: Ready}")}, "6"},
      {{job("a", 2), job("b", 4, afterA), job("c", 3, afterA)}, "7"},
      {{job("a", 2), job("b", 4, afterA), job("beside", 2)}, "6"},
      {{job("a", 2), job("b", 4, afterA), job("c", 3, "{name: b, status: Ready}")}, "7"},
      {{job("a", 2), job("b", 4, afterA), job("c", 5, "{name: b, status: Complete}")}, "5"},
  };
  for (const auto& row : rows) {
    const std::string input = objectWith("apiVersion: jobset.x-k8s.io/v1alpha2, kind: JobSet",
                                         "replicatedJobs: [" + join(row.first) + "]");
    CHECK_MESSAGE(at(render(input, under("volcano"))["PodGroup"], "/spec/minResources/cpu") == row.second,
                  input);
  }
}

TEST_CASE("a template's env beats Spark's own fields, and a later render without it restores them") {
  const TempDir dir;
  const std::string file = dir.write("pod.yaml",
                                     "spec: {containers: [{name: spark-kubernetes-executor, env: [{name: A, "
                                     "value: new}, {name: C, value: new}]}]}");
  const std::string input =
      sparkWith("", "env: [{name: A, value: old}, {name: B, value: old}], envVars: {C: old}");
  const Rendered rendered = render(input, under("volcano") + Words{"--pod-template", "executor=" + file});
  const Json& executor = rendered["SparkApplication"]["spec"]["executor"];
  CHECK(executor["env"] == yaml("[{name: B, value: old}]"));
  CHECK(at(executor, "/envVars/C") == "(absent)");
  CHECK(at(executor, "/template/spec/containers/0/env/0/value") == "new");
  CHECK(canonical(render(rendered.text, only("none"))["SparkApplication"]) ==
        canonical(documentsOf(input).at(0)));
}

TEST_CASE("fit counts Spark's memoryLimit against a quota on limits") {
  const TempDir dir;
  const std::string snapshot = dir.write("cluster.yaml", R"(
{apiVersion: v1, kind: Node, metadata: {name: a}, status: {allocatable: {cpu: '9', memory: 99Gi, pods: '9'}, conditions: [{type: Ready, status: 'True'}]}}
---
{apiVersion: v1, kind: ResourceQuota, metadata: {name: q, namespace: ml}, spec: {hard: {limits.memory: 20Gi}}, status: {hard: {limits.memory: 20Gi}}})");
  const auto fit = [&](const std::string& limit) {
    return gangline({"fit", "--scheduler", "none", "--snapshot", snapshot},
                    sparkWith("", "memory: 1g, memoryLimit: " + limit));
  };
  CHECK(fit("12g").status == 3);
  CHECK(fit("12g").out == Has{"limits.memory"});
  CHECK(fit("8g").status == 0);
}

TEST_CASE("a kind that is known to run pods is named, even if it holds no pod template") {
  const std::string workflow = objectWith("apiVersion: argoproj.io/v1alpha1, kind: Workflow",
                                          "templates: [{name: a, container: {image: i}}]");
  CHECK(render(std::string(Manifest{}) + workflow, under("volcano")).warnings ==
        Has{"Workflow/w: holds pods"});
}

}  // namespace gangline::test
