// The counts follow pkg/runtime of kubeflow/trainer.

#include "support/shapes.hpp"

namespace gangline::test {
namespace {

constexpr const char* trainerApi = "trainer.kubeflow.org/v1alpha1";

std::string runtimeJob(const std::string& name, const std::string& step, const std::string& more = "",
                       const std::string& podSpec = "schedulerName: volcano") {
  const std::string labels = step.empty() ? "" : "trainer.kubeflow.org/trainjob-ancestor-step: " + step;
  return "{name: " + name + ", template: {metadata: {labels: {" + labels +
         "}}, spec: {template: {spec: {containers: [{name: node, image: i, resources: {requests: {cpu: '1', "
         "memory: 1Gi}}}], " +
         podSpec + "}}}}, " + more + "}, ";
}

std::string runtimeOf(const std::string& jobs, const std::string& policy = "mlPolicy: {numNodes: 3}") {
  return "---\n{apiVersion: " + std::string(trainerApi) +
         ", kind: ClusterTrainingRuntime, metadata: {name: small}, "
         "spec: {template: {spec: {replicatedJobs: [" +
         jobs + "]}}, " + policy + "}}\n";
}

std::string trainJob(const std::string& more = "") {
  return custom(trainerApi, "TrainJob", "runtimeRef: {name: small}, " + more);
}

}  // namespace

TEST_CASE("TrainJob: its pods are its runtime's, wherever that is in the input") {
  const std::string plain = runtimeOf(runtimeJob("node", "trainer"));
  const std::string mpiJobs =
      runtimeJob("node", "") + runtimeJob("launcher", "trainer", "dependsOn: [{name: node, status: Ready}]");
  const std::string bigger = trainJob("trainer: {numNodes: 4, resourcesPerNode: {requests: {cpu: '4'}}}");
  for (const auto& [manifest, expected] : std::vector<std::pair<std::string, std::string>>{
           {replaceAll(plain + trainJob(), "small", "llama3.2"), "3 x (1, 1024Mi) = (3, 3072Mi), 3 first"},
           {plain + trainJob("runtimePatches: [{manager: a.org/b, trainingRuntimeSpec: {template: {metadata: "
                             "{annotations: {alpha.jobset.sigs.k8s.io/exclusive-topology: rack}}}}}]"),
            "3 x (1, 1024Mi) = (3, 3072Mi), 1 first"},
           {trainJob("trainer: {numNodes: 2, resourcesPerNode: {requests: {cpu: '4'}}}") + plain,
            "2 x (4, 1024Mi) = (8, 2048Mi), 2 first"},
           {runtimeOf(mpiJobs, "mlPolicy: {mpi: {runLauncherAsNode: true}}") + bigger,
            "3 x (4, 1024Mi) + 1 x (4, 1024Mi) = (16, 4096Mi), 3 first"},
           {runtimeOf(mpiJobs, "mlPolicy: {mpi: {runLauncherAsNode: false}}") + bigger,
            "4 x (1, 1024Mi) + 1 x (4, 1024Mi) = (8, 5120Mi), 4 first"},
           {runtimeOf(runtimeJob("fetch", "dataset-initializer") +
                      runtimeJob("node", "trainer", "dependsOn: [{name: fetch, status: Complete}]")) +
                trainJob(),
            "1 x (1, 1024Mi) + 3 x (1, 1024Mi) = (3, 3072Mi), 1 first"},
       }) {
    CHECK(shapeOf(manifest) == expected);
  }
}

TEST_CASE("TrainJob: changes go to a patch of gangline's own, and the runtime keeps its bytes") {
  const std::string runtime = runtimeOf(runtimeJob("node", "trainer"));
  const Rendered rendered = render(runtime + trainJob("runtimePatches: [{manager: example.org/mine}]"),
                                   under("volcano") + Words{"--strict"});
  CHECK(rendered.text == Has{runtime});
  const Json& patches = rendered["TrainJob"]["spec"]["runtimePatches"];
  CHECK(at(patches, "/1/manager") == "example.org/mine");
  CHECK(at(patches, "/0/trainingRuntimeSpec/template/spec/replicatedJobs/0/template/spec/template" +
                        annotationAt("scheduling.k8s.io/group-name")) ==
        at(rendered["PodGroup"], "/metadata/name"));
}

TEST_CASE("TrainJob: what it cannot carry, and a runtime that is missing or has a gang, are refused") {
  const std::string unnamed = runtimeOf(runtimeJob("node", "trainer", "", "")) + trainJob();
  CHECK(refusal(unnamed, under("volcano")) ==
        Has{"spec.schedulerName of role node, so state it in the runtime"});
  CHECK(at(render(unnamed, under("kueue"))["TrainJob"], labelAt("kueue.x-k8s.io/queue-name")) == "team");
  CHECK(refusal(runtimeOf(runtimeJob("node", "trainer")) + trainJob(),
                under("volcano") + Words{"--priority-class", "high"}) ==
        Has{"spec.priorityClassName of role node"});
  CHECK(refusal(trainJob(), under("kueue")) ==
        Has{"spec.runtimeRef.name: its pods come from ClusterTrainingRuntime/small"});
  CHECK(refusal(runtimeOf(runtimeJob("node", "trainer"), "podGroupPolicy: {volcano: {}}") + trainJob(),
                under("volcano") + Words{"--overwrite"}) == Has{"has a podGroupPolicy"});
}

TEST_CASE("TrainJob: fit takes the runtime from the snapshot") {
  const TempDir dir;
  const std::string snapshot = dir.write("snapshot.yaml", runtimeOf(runtimeJob("node", "trainer")) + R"(---
{apiVersion: v1, kind: Node, metadata: {name: node},
 status: {allocatable: {cpu: "2", memory: 8Gi, pods: "9"}, conditions: [{type: Ready, status: "True"}]}})");
  CHECK(gangline({"fit", "--scheduler", "volcano", "--snapshot", snapshot}, trainJob()).out ==
        Has{"room for 2 of 3"});
}

}  // namespace gangline::test
