#include "support/shapes.hpp"

namespace gangline::test {
namespace {

/// Each part is the inside of a flow mapping.
struct Spark {
  std::string spec = "type: Scala";
  std::string driver = {};
  std::string executor = {};

  operator std::string() const {
    return custom("sparkoperator.k8s.io/v1beta2", "SparkApplication",
                  "driver: {" + driver + "}, executor: {" + executor + "}, " + spec);
  }
};

}  // namespace

TEST_CASE("Spark: the worked examples, and the sums that other integrations get wrong") {
  const std::vector<std::pair<Spark, std::string>> rows = {
      {{"type: Scala", "memory: 512m", "memory: 512m, instances: 2"},
       "1 x (1, 896Mi) + 2 x (1, 896Mi) = (3, 2688Mi)"},
      {{"type: Scala", "memory: 4g", "memory: 8g, instances: 3, cores: 4, coreRequest: 3500m"},
       "1 x (1, 4505Mi) + 3 x (3500m, 9011Mi) = (11500m, 31538Mi)"},
      {{"type: Python, dynamicAllocation: {enabled: true, minExecutors: 2, initialExecutors: 3, "
        "maxExecutors: 10}, sparkConf: "
        "{spark.executor.pyspark.memory: 1g, spark.memory.offHeap.enabled: 'true', "
        "spark.memory.offHeap.size: 512m}",
        "memory: 2g", "memory: 4g, cores: 2"},
       "1 x (1, 2867Mi) + 3 x (2, 7270Mi) = (7, 24677Mi)"},
      {{"type: Python, memoryOverheadFactor: '0.2'", "memory: 4g",
        "memory: 8g, instances: 2, memoryOverhead: '1024'"},
       "1 x (1, 4915Mi) + 2 x (1, 9216Mi) = (3, 23347Mi)"},
      {{"type: Python"}, "1 x (1, 1433Mi) + 1 x (1, 1433Mi) = (2, 2866Mi)"},
      {{"type: Scala, memoryOverheadFactor: '0.4', dynamicAllocation: {enabled: true, initialExecutors: 3}",
        "", "memory: 4g"},
       "1 x (1, 1433Mi) + 3 x (1, 5734Mi) = (4, 18635Mi)"},
  };
  for (const auto& row : rows) CHECK(shapeOf(row.first) == row.second + ", 1 first");
}

TEST_CASE("Spark: typed fields, sparkConf and templates combine as under the operator") {
  const std::string podTemplate =
      "template: {spec: {containers: [{name: spark, resources: {requests: {cpu: 7, memory: 7Gi, "
      "ephemeral-storage: 1Gi}}}, "
      "{name: log, resources: {requests: {cpu: 100m, memory: 64Mi}}}]}}";
  const auto conf = [](const std::string& keys) { return "type: Scala, sparkConf: {" + keys + "}"; };
  const std::vector<std::pair<Spark, std::string>> rows = {
      {{conf("spark.executor.memory: 4g, spark.executor.instances: '5'")}, "+ 5 x (1, 4505Mi)"},
      {{conf("spark.executor.memory: 4g, spark.executor.instances: '5'"), "", "memory: 2g, instances: 2"},
       "+ 2 x (1, 2432Mi)"},
      {{conf("spark.driver.memoryOverheadFactor: '0.5'")}, "1 x (1, 1536Mi) + 1 x (1, 1408Mi)"},
      {{conf("spark.executor.minMemoryOverhead: 1g")}, "+ 1 x (1, 2048Mi)"},
      {{conf("spark.executor.pyspark.memory: 1g, spark.memory.offHeap.size: 1g")}, "+ 1 x (1, 1408Mi)"},
      {{"type: Scala, batchScheduler: '', batchSchedulerOptions: {queue: ''}", "", "memory: ''"},
       "+ 1 x (1, 1408Mi)"},
      {{"type: R, sparkConf: {spark.executor.pyspark.memory: 1g}"}, "+ 1 x (1, 1433Mi)"},
      {{conf("spark.dynamicAllocation.enabled: 'true'")}, "+ 1 x"},
      {{"type: Scala, dynamicAllocation: {enabled: true, maxExecutors: 9}"}, "+ 0 x"},
      {{"type: Scala, dynamicAllocation: {enabled: false, minExecutors: 9}"}, "+ 1 x"},
      {{.executor = "gpu: {name: amd.com/gpu, quantity: 2}"}, "+ 1 x (1, 1408Mi, 2 amd.com/gpu)"},
      {{.executor = "sidecars: [{name: s, resources: {limits: {cpu: 2}}}], initContainers: [{name: i, "
                    "resources: {limits: {memory: 3Gi}}}]"},
       "+ 1 x (3, 3072Mi)"},
      {{"type: Scala", "memoryOverhead: '600', " + podTemplate, "memory: 8g, " + podTemplate},
       "1 x (1100m, 1688Mi, 1Gi ephemeral-storage) + 1 x (1100m, 9075Mi, 1Gi ephemeral-storage)"},
      {{"type: Python, mode: client", "", "instances: 25, memory: 4g"},
       "+ 25 x (1, 4505Mi) = (25, 112625Mi), 10 first"},
  };
  for (const auto& row : rows) CHECK(shapeOf(row.first) == Has{row.second});
}

TEST_CASE("Spark: the scheduler's name reaches the pods with or without the operator's webhook") {
  const Rendered rendered = render(Spark{}, under("volcano") + Words{"--priority-class", "high"});
  CHECK(rendered.warnings.empty());
  const Json& spec = rendered["SparkApplication"]["spec"];
  for (const std::string role : {"driver", "executor"}) {
    CHECK(at(spec[role], "/schedulerName") == "volcano");
    CHECK(at(spec, "/sparkConf/spark.kubernetes." + role + ".scheduler.name") == "volcano");
    CHECK(at(spec[role], "/priorityClassName") == "high");
    CHECK(at(spec[role], "/annotations/scheduling.k8s.io~1group-name") ==
          at(rendered["PodGroup"], "/metadata/name"));
    CHECK(at(spec[role], "/template") == "(absent)");
  }
}

TEST_CASE("Spark: placeholders get the placement from every field that gives it") {
  const Spark spark{
      "type: Scala, nodeSelector: {a: '1'}, sparkConf: {spark.kubernetes.executor.node.selector.b: '2'}", "",
      "tolerations: [{key: typed}], template: {spec: {tolerations: [{key: own}]}}"};
  const Json groups = Json::parse(at(render(spark, under("yunikorn"))["SparkApplication"],
                                     "/spec/driver/annotations/yunikorn.apache.org~1task-groups"));
  CHECK(at(groups, "/0/nodeSelector") == R"({"a":"1"})");
  CHECK(at(groups, "/1/nodeSelector") == R"({"a":"1","b":"2"})");
  CHECK(at(groups, "/1/tolerations") == R"([{"key":"own"},{"key":"typed"}])");
}

TEST_CASE("Spark: a pod template beats the typed fields that the webhook would lay over it") {
  const TempDir dir;
  const std::string file = dir.write("t.yaml", "spec: {tolerations: [{key: new}], nodeSelector: {a: new}}");
  const Spark spark{"type: Scala, nodeSelector: {a: old, b: kept}", "", "tolerations: [{key: old}]"};
  const Json spec = render(
      spark, {"--scheduler", "none", "--pod-template", "executor=" + file})["SparkApplication"]["spec"];
  CHECK(canonical(spec["executor"]) ==
        canonical(yaml("template: {spec: {containers: [{name: spark-kubernetes-executor}], tolerations: "
                       "[{key: new}], nodeSelector: {a: new}}}")));
  CHECK(at(spec, "/nodeSelector") == R"({"b":"kept"})");
  CHECK(at(spec, "/driver/template/spec/nodeSelector") == R"({"a":"old"})");
}

TEST_CASE("Spark: once a moved list is edited, all of the move stays, and still no scheduler's key") {
  const TempDir dir;
  const Words flags = {"--pod-template",
                       "driver=" + dir.write("t.yaml", "spec: {containers: [{name: new, image: fresh}]}")};
  const std::string once =
      render(Spark{.driver = "sidecars: [{name: log, image: old}]"}, under("volcano") + flags).text;
  const Rendered again = render(replaced(once, "image: old", "image: edited"), under("kai"));
  const Json& driver = again["SparkApplication"]["spec"]["driver"];
  CHECK(canonical(driver["template"]["spec"]["containers"]) ==
        canonical(yaml(
            "[{name: spark-kubernetes-driver}, {name: new, image: fresh}, {name: log, image: edited}]")));
  CHECK(at(driver, "/sidecars") == "(absent)");
  CHECK(again.text != Has{"volcano"});
}

TEST_CASE("Spark: the operator's own gang, and another scheduler in any field, are conflicts") {
  const std::string steps =
      "spark.kubernetes.driver.pod.featureSteps: "
      "'com.example.KairosStep,org.apache.spark.VolcanoFeatureStep'";
  const std::vector<std::pair<Spark, std::string>> rows = {
      {{"type: Scala, batchScheduler: volcano"}, "spec.batchScheduler: asks its operator for a gang"},
      {{"type: Scala, sparkConf: {" + steps + "}"}, "featureSteps\"]: has a step that makes a gang"},
      {{"type: Scala, sparkConf: {spark.kubernetes.scheduler.name: yunikorn}"},
       R"(spec.sparkConf["spark.kubernetes.scheduler.name"]: names the scheduler "yunikorn")"},
      {{.executor = "labels: {yunikorn.apache.org/queue: a}"},
       R"(spec.executor.labels["yunikorn.apache.org/queue"]: belongs to)"},
      {{.driver = "template: {spec: {schedulerName: yunikorn}}"},
       "spec.driver.template.spec.schedulerName: names"},
  };
  for (const auto& row : rows) {
    CHECK(refusal(row.first, under("volcano")) == Has{row.second});
    const std::string text = render(row.first, under("volcano") + Words{"--overwrite"}).text;
    for (const char* gone : {"batchScheduler", "VolcanoFeatureStep", "yunikorn"}) CHECK(text != Has{gone});
    CHECK(render(text, under("volcano")).text == text);
  }
  CHECK(render(rows[1].first, under("volcano") + Words{"--overwrite"}).text ==
        Has{"featureSteps: 'com.example.KairosStep'"});
}

TEST_CASE("Spark: bad values are refused by field, and unknowns are warnings") {
  const std::vector<std::pair<Spark, std::string>> rows = {
      {{.executor = "memory: 2Gi"},
       ":5: SparkApplication/w: spec.executor.memory: must be a size as Spark writes it"},
      {{.driver = "coreRequest: lots"}, "spec.driver.coreRequest: must be an amount"},
      {{"type: Scala, memoryOverheadFactor: nan"}, "spec.memoryOverheadFactor: must be a number"},
      {{"type: Scala, sparkConf: {spark.executor.resource.gpu.amount: '1'}"},
       "needs spark.executor.resource.gpu.vendor"},
      {{.driver = "labels: [a]"}, "spec.driver.labels: must be a mapping"},
      {{"type: python"}, R"(did you mean "Python"?)"},
  };
  for (const auto& row : rows) CHECK(refusal(row.first, under("volcano")) == Has{row.second});
  const auto warningsOf = [](const std::string& manifest) {
    return render(manifest, under("volcano")).warnings;
  };
  CHECK(warningsOf(Spark{"type: Scala, dynamicAllocation: {enabled: true, minExecutors: 2}"}) ==
        Has{"the 2 executors that Spark starts with"});
  CHECK(warningsOf(Spark{"type: Scala, sparkConf: {spark.kubernetes.driver.podTemplateFile: /t}"}) ==
        Has{"cannot see this file"});
  CHECK(warningsOf(example("spark-scheduled")) == Has{"not a gang"});
}

}  // namespace gangline::test
