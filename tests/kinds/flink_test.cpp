#include "support/shapes.hpp"

namespace gangline::test {
namespace {

constexpr const char* keepParallelism = "kubernetes.operator.job.parallelism.derive-from-replicas: 'false'";

/// Each part is the inside of a flow mapping.
struct Flink {
  std::string conf = {};
  std::string spec = "job: {parallelism: 2}";
  std::string jobManager = "resource: {cpu: 1, memory: 1g}";
  std::string taskManager = "resource: {cpu: 1, memory: 2g}";

  operator std::string() const {
    return custom("flink.apache.org/v1beta1", "FlinkDeployment",
                  "flinkConfiguration: {" + conf + "}, jobManager: {" + jobManager + "}, taskManager: {" +
                      taskManager + "}, " + spec);
  }
};

/// `3 of 5`: the TaskManagers that are needed, and all.
std::string taskManagersOf(const std::string& manifest) {
  const Json role = explain(manifest, under("volcano"))["roles"][1];
  return at(role, "/minAvailable") + " of " + at(role, "/replicas");
}

}  // namespace

TEST_CASE("Flink: the worked examples") {
  const std::string both = "resources: {requests: {cpu: '1', memory: 2048m}}";
  const std::string small = "resource: {cpu: 0.5, memory: 1g}";
  const std::string large = "resource: {cpu: 2, memory: 4Gi}";
  const std::vector<std::pair<Flink, std::string>> rows = {
      {{"taskmanager.numberOfTaskSlots: 2", "job: {parallelism: 2}", both, both},
       "1 x (1, 2048Mi) + 1 x (1, 2048Mi) = (2, 4096Mi), 1 first"},
      {{"taskmanager: {numberOfTaskSlots: '4'}", "job: {parallelism: 10}", small, large},
       "1 x (500m, 1024Mi) + 3 x (2, 4096Mi) = (6500m, 13312Mi), 1 first"},
      {{"taskmanager.numberOfTaskSlots: 4", "mode: standalone, job: {parallelism: 10}", small,
        large + ", replicas: 5"},
       "1 x (500m, 1024Mi) + 5 x (2, 4096Mi) = (10500m, 21504Mi), 6 first"},
      {{"taskmanager.numberOfTaskSlots: 4", "job: {parallelism: 8}", "resource: {memory: 1600m}",
        "resource: {memory: 1728m}"},
       "1 x (1, 1600Mi) + 2 x (4, 1728Mi) = (9, 5056Mi), 1 first"},
      {{"jobmanager.memory.flink.size: 1024m, taskmanager.memory: {flink.size: 4096m}",
        "job: {parallelism: 2}", "", ""},
       "1 x (1, 1472Mi) + 2 x (1, 4835Mi) = (3, 11142Mi), 1 first"},
  };
  for (const auto& row : rows) CHECK(shapeOf(row.first) == row.second);
}

TEST_CASE("Flink: the strongest statement of each resource counts") {
  const std::string conf = "taskmanager.memory.process.size: 3g, kubernetes.taskmanager.cpu: 3";
  const std::string gpu =
      ", external-resources: [gpu], external-resource.gpu: {amount: 2, kubernetes.config-key: "
      "nvidia.com/gpu}";
  const std::string containers =
      "podTemplate: {spec: {containers: [{name: log, resources: {requests: {cpu: 100m}}}, {name: "
      "flink-main-container, "
      "resources: {limits: {cpu: 7, memory: 7Gi, example.org/nic: 1}}}]}}";
  struct Row {
    std::string conf;
    std::string taskManager;
    std::string size;
  };
  const std::vector<Row> rows = {
      {conf, "", "(3, 3072Mi)"},
      {conf + ", kubernetes.pod-template-file: ''", "resource: {memory: '', cpu: null}", "(3, 3072Mi)"},
      {conf, "resource: {memory: 2 gb, ephemeralStorage: 5Gi}", "(3, 2048Mi, 5Gi ephemeral-storage)"},
      {conf, "resource: {cpu: 9, memory: 9g}, resources: {limits: {memory: 2048M}}", "(3, 2048Mi)"},
      {conf, "resources: {requests: {cpu: 250m}, limits: {cpu: 2, memory: 2GiB, example.org/nic: 1}}",
       "(250m, 2048Mi, 1 example.org/nic)"},
      {conf + ", taskmanager.cpu.cores: 1.5", "resource: {cpu: 9}", "(1500m, 3072Mi)"},
      {conf + gpu, "", "(3, 3072Mi, 2 nvidia.com/gpu)"},
      {conf, containers, "(3100m, 3072Mi, 1 example.org/nic)"},
  };
  for (const auto& row : rows) {
    CAPTURE(row.taskManager);
    CHECK(shapeOf(Flink{.conf = row.conf, .taskManager = row.taskManager}) == Has{"+ 2 x " + row.size});
  }
}

TEST_CASE("Flink: TaskManagers are counted as the operator counts them, and doubts are warnings") {
  const std::string keep = std::string(keepParallelism) + ", ";
  const std::string standalone = "mode: standalone, job: {parallelism: 5}";
  const std::string native = "job: {parallelism: 5}";
  const std::string overrides = "pipeline.jobvertex-parallelism-overrides: ";
  struct Row {
    std::string conf;
    std::string spec;
    std::string replicas;
    std::string count;
    std::string warning;
  };
  const std::vector<Row> rows = {
      {"", native, "", "3 of 3", ""},
      {"", native, "5", "5 of 5", "spec.job.parallelism: replicas win, so it is 5 x 2 = 10"},
      {"", standalone, "1", "1 of 1", "replicas win"},
      {"", "job: {parallelism: 6}", "3", "3 of 3", ""},
      {"parallelism.default: 40", "job: {}", "3", "3 of 3", ""},
      {overrides + "'a:3,b:8'", standalone, "", "4 of 4", ""},
      {overrides + "{a: 1}", standalone, "", "1 of 1", ""},
      {overrides + "'a:8'", native, "", "3 of 3", "beyond the gang"},
      {keep, standalone, "5", "3 of 5", "FLINK-40992"},
      {keep + overrides + "'a:8'", standalone, "5", "4 of 5", "FLINK-40992"},
      {keep + overrides + "'a:1'", standalone, "5", "3 of 5", "FLINK-40992"},
      {keep, native, "9", "3 of 3", "FLINK-40992"},
      {keep + "slotmanager.redundant-taskmanager-num: 2", native, "1", "3 of 5", "FLINK-40992"},
      {"slotmanager.redundant-taskmanager-num: 2", standalone, "", "3 of 3", ""},
      {"", "mode: standalone", "", "1 of 1", ""},
      {"", "mode: standalone", "4", "4 of 4", ""},
      {"", "", "4", "0 of 0", "not a gang: the manifest does not tell"},
      {"slotmanager.number-of-slots.min: 3", "", "", "2 of 2", "a native session cluster"},
      {"job.autoscaler.enabled: true", native, "", "3 of 3", "the autoscaler changes"},
  };
  for (const auto& row : rows) {
    const Flink flink{.conf = "taskmanager.numberOfTaskSlots: 2, " + row.conf,
                      .spec = row.spec,
                      .taskManager = "resource: {cpu: 1, memory: 2g}, replicas: " +
                                     (row.replicas.empty() ? "null" : row.replicas)};
    INFO(std::string(flink));
    CHECK(taskManagersOf(flink) == row.count);
    const std::string warnings = render(flink, under("volcano")).warnings;
    CHECK_MESSAGE((row.warning.empty() ? warnings.empty() : warnings == Has{row.warning}), warnings);
  }
  CHECK(render(Flink{.taskManager = ""}, under("volcano")).warnings == Has{"so 1728Mi is a guess"});
}

TEST_CASE("Flink: standby TaskManagers are outside the PodGroup's minimums") {
  const Flink flink{keepParallelism, "mode: standalone, job: {parallelism: 2}",
                    "resource: {cpu: 1, memory: 1g}", "resource: {cpu: 1, memory: 2g}, replicas: 5"};
  CHECK(canonical(render(flink, under("volcano"))["PodGroup"]["spec"]) ==
        canonical(yaml("{minMember: 3, queue: team, "
                       "minTaskMember: {jobmanager: 1, taskmanager: 2}}")));
  CHECK(at(render(flink, under("coscheduling"))["PodGroup"], "/spec/minResources") ==
        R"({"cpu":"3","memory":"5Gi"})");
}

TEST_CASE("Flink: what its operator would refuse, or gangline would lose, is refused by field") {
  const std::string two = "resource: {cpu: 1, memory: 2g}, replicas: 2";
  const std::string keep = keepParallelism;
  const std::vector<std::pair<Flink, std::string>> rows = {
      {{.conf = keep, .spec = "mode: standalone, job: {parallelism: 3}", .taskManager = two},
       "spec.job.parallelism: 3 is above replicas 2 x slots 1"},
      {{.conf = keep + ", pipeline.jobvertex-parallelism-overrides: 'a:1,b:7'",
        .spec = "mode: standalone, job: {parallelism: 2}",
        .taskManager = two},
       R"(overrides"]: 7 is above replicas 2 x slots 1)"},
      {{.conf = "taskmanager: {memory: {process.size: 2Gi}}", .taskManager = ""},
       R"(spec.flinkConfiguration.taskmanager.memory["process.size"]: must be a size as Flink writes it)"},
      {{.conf = "taskmanager.numberOfTaskSlots: 0"}, "must be a whole number from 1"},
      {{.taskManager = "resource: {memory: lots}"},
       "spec.taskManager.resource.memory: must be a size such as"},
      {{.taskManager = "resource: {memory: '2048'}"}, "a bare number is bytes"},
      {{.spec = "mode: Standalone"}, R"(did you mean "standalone"?)"},
      {{.spec = "podTemplate: {metadata: {labels: {a: 1}}}"},
       "spec.podTemplate.metadata.labels.a: must be a string"},
      {{.conf = "kubernetes.pod-template-file.default: /t.yaml"}, "would displace this file"},
  };
  for (const auto& row : rows) CHECK(refusal(row.first, under("volcano")) == Has{row.second});
  CHECK(refusal(custom("flink.apache.org/v1beta1", "FlinkDeployment",
                       "flinkConfiguration: {kubernetes.jobmanager.replicas: 2}"),
                under("volcano")) == Has{"move it to spec.jobManager.replicas"});
}

TEST_CASE("Flink: templates merge by position unless told otherwise") {
  Flink flink{.spec =
                  "job: {parallelism: 1}, podTemplate: {spec: {containers: [{name: a, resources: {requests: "
                  "{cpu: 2}}}]}}",
              .taskManager =
                  "resource: {cpu: 1, memory: 2g}, podTemplate: {spec: {containers: [{name: b, resources: "
                  "{requests: {cpu: 4}}}]}}"};
  CHECK(shapeOf(flink) == Has{"1 x (3, 1024Mi) + 1 x (5, 2048Mi)"});
  flink.conf = "kubernetes.operator.pod-template.merge-arrays-by-name: true";
  CHECK(shapeOf(flink) == Has{"1 x (3, 1024Mi) + 1 x (7, 2048Mi)"});
}

TEST_CASE("Flink: keys go to each role's own template, and no list is touched") {
  const Flink flink{.spec =
                        "job: {parallelism: 2}, podTemplate: {spec: {containers: [{name: log, image: i}]}}"};
  const Json spec = render(flink, under("volcano"))["FlinkDeployment"]["spec"];
  CHECK(canonical(spec["podTemplate"]) == canonical(yaml(flink)["spec"]["podTemplate"]));
  for (const std::string role : {"/jobManager", "/taskManager"}) {
    CHECK(at(spec, role + "/podTemplate/spec") == R"({"schedulerName":"volcano"})");
    CHECK(at(spec, role + "/podTemplate" + annotationAt("scheduling.k8s.io/group-name")) == Has{"w-"});
  }
}

TEST_CASE("Flink: a group that the user named, anywhere, is used for both roles") {
  const std::string named = "podTemplate: {metadata: {annotations: {scheduling.k8s.io/group-name: mine}}}";
  for (const Flink& flink :
       {Flink{.jobManager = "resource: {memory: 1g}, " + named},
        Flink{.conf = "kubernetes.jobmanager.annotations: 'scheduling.k8s.io/group-name:mine'"}}) {
    const Rendered rendered = render(flink, under("volcano"));
    CHECK(rendered.kinds() == "FlinkDeployment");
    CHECK(at(rendered.objects[0],
             "/spec/taskManager/podTemplate" + annotationAt("scheduling.k8s.io/group-name")) == "mine");
  }
}

TEST_CASE("Flink: another scheduler's key in the configuration is found, and only it is removed") {
  const Flink flink{.conf = "kubernetes.taskmanager.labels: 'team:a,yunikorn.apache.org/queue:root.a'"};
  CHECK(refusal(flink, under("volcano")) ==
        Has{R"(spec.flinkConfiguration["kubernetes.taskmanager.labels"]: belongs to yunikorn)"});
  const Rendered rendered = render(flink, under("volcano") + Words{"--overwrite"});
  CHECK(rendered.text != Has{"root.a"});
  CHECK(at(rendered["FlinkDeployment"], "/spec/taskManager/podTemplate/metadata/labels/team") == "a");
}

TEST_CASE("Flink: a template's sidecar is not merged into a container of the common template") {
  const TempDir dir;
  const Words flags = {
      "--pod-template",
      "taskmanager=" +
          dir.write("t.yaml",
                    "spec: {containers: [{name: new, image: n, resources: {requests: {cpu: 2}}}]}")};
  const Flink flink{
      .spec = "job: {parallelism: 1}, podTemplate: {spec: {containers: [{name: log, image: l, args: [x]}]}}"};
  CHECK(shapeOf(flink, flags) == Has{"1 x (1, 1024Mi) + 1 x (3, 2048Mi)"});
  const Rendered rendered = render(flink, under("volcano") + flags);
  const Json spec = rendered["FlinkDeployment"]["spec"];
  CHECK(at(spec, "/podTemplate/spec/containers") == "(absent)");
  CHECK(at(spec, "/jobManager/podTemplate/spec/containers/0") ==
        R"({"name":"log","image":"l","args":["x"]})");
  CHECK(at(spec, "/taskManager/podTemplate/spec/containers/0/name") == "log");
  CHECK(at(spec, "/taskManager/podTemplate/spec/containers/1/name") == "new");
  CHECK(canonical(render(rendered.text, {"--scheduler", "none"}).objects.back()) == canonical(yaml(flink)));

  const std::string idle = dir.write(
      "cpu.yaml", "spec: {containers: [{name: flink-main-container, resources: {requests: {cpu: 8}}}]}");
  CHECK(render(flink, under("volcano") + Words{"--pod-template", idle}).warnings == Has{"has no effect"});
  CHECK(refusal(flink, under("volcano") +
                           Words{"--pod-template", dir.write("app.yaml", "metadata: {labels: {app: x}}")}) ==
        Has{"the selector matches it"});
}

}  // namespace gangline::test
