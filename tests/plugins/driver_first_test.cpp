#include "pipeline/planner.hpp"
#include "support/planner.hpp"
#include "support/shapes.hpp"

namespace gangline::test {

TEST_CASE("driver first: Volcano waits for the driver alone, and sets room aside for all") {
  CHECK(canonical(render(example("spark"), under("volcano"))["PodGroup"]["spec"]) ==
        canonical(yaml("{minMember: 1, minResources: {cpu: '4', memory: "
                       "20069Mi}, queue: team}")));
  const std::string named = replaced(example("spark"), "  driver:\n",
                                     "  driver:\n    annotations: {scheduling.k8s.io/group-name: mine}\n");
  const auto guaranteeWith = [&](const std::string& spec) {
    return at(explain(named +
                          "---\n{apiVersion: scheduling.volcano.sh/v1beta1, kind: PodGroup, metadata: {name: "
                          "mine, namespace: ml}, spec: " +
                          spec + "}",
                      {"--scheduler", "volcano"}),
              "/guarantee");
  };
  CHECK(guaranteeWith("{minMember: 1, minResources: {cpu: 4}}") == "quota");
  CHECK(guaranteeWith("{minMember: 1}") == "none");
  CHECK(guaranteeWith("{minMember: 4, minResources: {cpu: 4}}") == "none");
}

TEST_CASE("driver first: YuniKorn learns of the workers from the driver") {
  const Json driver = render(example("flink-native"),
                             under("yunikorn"))["FlinkDeployment"]["spec"]["jobManager"]["podTemplate"];
  CHECK(canonical(Json::parse(at(driver, annotationAt("yunikorn.apache.org/task-groups")))) ==
        canonical(yaml("[{name: jobmanager, minMember: 1, minResource: {cpu: '1', memory: 2Gi}}, "
                       "{name: taskmanager, minMember: 3, minResource: {cpu: '1', memory: 4Gi}}]")));
}

TEST_CASE("driver first: YuniKorn's placeholders do not repel pods by the labels that an operator adds") {
  const std::string apart =
      "  podTemplate: {spec: {affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
      "[{topologyKey: h, "
      "labelSelector: {matchLabels: {app: orders, component: taskmanager}}}]}}}}\n";
  CHECK(render(example("flink-native") + apart, under("yunikorn")).text ==
        Has{"gangline.dev/placeholder-for"});
}

TEST_CASE("driver first: with nobody watching, Kueue admits each pod on its own") {
  const Rendered rendered = render(example("spark"), under("kueue"));
  CHECK(rendered.kinds() == "SparkApplication");
  CHECK(rendered.warnings ==
        Has{"not a gang: Kueue admits its pods one by one, unless `gangline serve` watches it"});
  for (const char* role : {"driver", "executor"}) {
    const Json& pods = rendered["SparkApplication"]["spec"][role];
    CHECK(at(pods, "/labels/kueue.x-k8s.io~1queue-name") + " " +
              at(pods, "/labels/kueue.x-k8s.io~1managed") ==
          "team true");
    CHECK(at(pods, "/annotations/kueue.x-k8s.io~1pod-suspending-parent") != "(absent)");
    CHECK(pods.dump() != Has{"pod-group"});
  }
  CHECK(at(rendered["SparkApplication"], "/metadata/labels") == "(absent)");
}

TEST_CASE(
    "driver first: under serve, Kueue gets a Workload with quota for all, in the order of the roles' names") {
  const PlannerConfig& config = plannerConfig("kueue");
  const auto planOf = [&](const std::string& manifest) {
    return plan({admit(config.settings.kinds.readStored(yaml(manifest)), config)}, config);
  };
  const Plan spark = planOf(example("spark"));
  REQUIRE(spark.before.size() == 1);
  CHECK(at(spark.before[0], annotationAt("kueue.x-k8s.io/is-group-workload")) == "true");
  CHECK(canonical(spark.before[0]["spec"]) == canonical(yaml(R"(
queueName: team
podSets:
- {name: driver, count: 1, template: {spec: {containers: [{name: driver, resources: {requests: {cpu: '1', memory: 2867Mi}}}]}}}
- {name: executor, count: 3, template: {spec: {containers: [{name: executor, resources: {requests: {cpu: '1', memory: 5734Mi}}}]}}}
)")));
  CHECK(spark.guarantee.level == Guarantee::Level::quota);
  CHECK(spark.workload[0].dump() != Has{R"("kueue.x-k8s.io/managed")"});
}

TEST_CASE("Kueue: a kind that it integrates gets the queue label, and any other a pod group") {
  const auto with = [](const std::string& integration) {
    return under("kueue") + Words{"--strict", "--set", "plugins.kueue.integrations." + integration};
  };
  const auto isWhole = [](const Rendered& rendered) {
    return rendered.objects.size() == 1 &&
           at(rendered.objects[0], labelAt("kueue.x-k8s.io/queue-name")) == "team" &&
           rendered.text != Has{"pod-group"};
  };
  for (const char* name :
       {"jobset", "kubeflow-mpi", "leaderworkerset", "ray-cluster", "ray-job", "ray-service"}) {
    CHECK_MESSAGE(isWhole(render(example(name), under("kueue") + Words{"--strict"})), name);
  }
  // It is a gang whether Kueue has the integration or not.
  const Json unsure = render(example("kubeflow-pytorch"), under("kueue") + Words{"--strict"})["PyTorchJob"];
  CHECK(at(unsure, labelAt("kueue.x-k8s.io/queue-name")) == "team");
  CHECK(at(unsure["spec"]["pytorchReplicaSpecs"]["Worker"]["template"],
           annotationAt("kueue.x-k8s.io/pod-group-total-count")) == "4");
  CHECK(isWhole(render(example("kubeflow-pytorch"), with("PyTorchJob=true"))));
  CHECK(isWhole(render(example("spark"), with("SparkApplication=true"))));
  CHECK(isWhole(render(replaced(example("spark"), "  name: etl\n",
                                "  name: etl\n  labels: {kueue.x-k8s.io/queue-name: team}\n"),
                       under("kueue"))));

  const Json job = render(example("kubeflow-pytorch"), with("PyTorchJob=false"))["PyTorchJob"];
  CHECK(at(job, "/metadata/labels") == "(absent)");
  for (const Json& role : job["spec"]["pytorchReplicaSpecs"]) {
    CHECK(at(role["template"], annotationAt("kueue.x-k8s.io/pod-group-total-count")) == "4");
  }
  CHECK(refusal(example("job"), with("Pytorchjob=true")) == Has{"as PyTorchJob"});
  CHECK(refusal(example("job"), with("Job=maybe")) == Has{"to true or false"});
  CHECK(at(render(example("ray-cluster") + "  enableInTreeAutoscaling: true\n", under("kueue"))["RayCluster"],
           annotationAt("kueue.x-k8s.io/elastic-job")) == "true");
}

}  // namespace gangline::test
