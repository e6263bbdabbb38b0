// The shipped kinds that are data, and the keys that they brought to the config's `kinds`.

#include <algorithm>
#include <filesystem>

#include "manifest/text.hpp"
#include "support/shapes.hpp"

namespace gangline::test {
namespace {

std::string onePod() { return templateOf("1", "1Gi"); }

std::string volcanoJob(const std::string& more = "", const std::string& work = "") {
  return custom("batch.volcano.sh/v1alpha1", "Job",
                "tasks: [{name: lead, replicas: 1, template: " + onePod() +
                    "}, {name: work, replicas: 4, template: " + onePod() + ", " + work + "}], " + more);
}

std::string wrapping(const Words& components) {
  return custom("workload.codeflare.dev/v1beta2", "AppWrapper", "components: [" + join(components) + "]");
}

std::string component(const std::string& manifest, const std::string& more = "") {
  return "{template: " + yaml(manifest).dump() + ", " + more + "}";
}

std::string podSpecOfOne() { return yaml(onePod())["spec"].dump(); }

}  // namespace

TEST_CASE("kinds: all that Kueue integrates are known, and most kinds are files") {
  const Json kinds = Json::parse(gangline({"kinds", "-o", "json"}).out);
  // The folders of Kueue's pkg/controller/jobs.
  for (const char* name : {"AppWrapper", "Deployment", "JAXJob", "Job", "JobSet", "LeaderWorkerSet", "MPIJob",
                           "PaddleJob", "Pod", "PyTorchJob", "RayCluster", "RayJob", "RayService",
                           "SparkApplication", "StatefulSet", "TFJob", "TrainJob", "XGBoostJob"}) {
    CHECK_MESSAGE(std::ranges::any_of(kinds, [&](const Json& kind) { return kind["kind"] == name; }), name);
  }
  std::size_t files = 0;
  for (const auto& entry : std::filesystem::directory_iterator(sourcePath("kinds"))) {
    if (entry.path().extension() != ".yaml") continue;
    CHECK(kinds.dump() == Has{"kinds/" + entry.path().filename().string()});
    ++files;
  }
  CHECK(files * 2 > kinds.size());
  CHECK_MESSAGE(yaml(readFile(sourcePath("templates/chart/kinds.json"))) == kinds,
                "run: gangline kinds --config /dev/null -o json >templates/chart/kinds.json");
}

TEST_CASE("kinds: the Roles in templates/rbac cover every kind") {
  for (const char* file : {"templates/rbac/submitter.yaml", "templates/rbac/viewer.yaml"}) {
    const Json rules = objectsOf(readFile(sourcePath(file))).front()["rules"];
    for (const Json& kind : Json::parse(gangline({"kinds", "-o", "json"}).out)) {
      const auto covers = [&](const Json& rule) {
        return std::ranges::count(rule["apiGroups"], kind["apiGroup"]) > 0 &&
               std::ranges::count(rule["resources"], kind["resource"]) > 0;
      };
      CHECK_MESSAGE((kind["kind"] == "Application" || std::ranges::any_of(rules, covers)), file, kind.dump());
    }
  }
}

TEST_CASE("kinds: each has the pods that its operator makes") {
  const std::string unknown = custom("example.org/v1", "Odd", "pods: " + onePod());
  for (const auto& [manifest, expected] : std::vector<std::pair<std::string, std::string>>{
           {example("kubeflow-jax"), "4 x (1, 2048Mi) = (4, 8192Mi), 4 first"},
           {example("kubeflow-paddle"), "4 x (1, 2048Mi) = (4, 8192Mi), 4 first"},
           {example("kubeflow-xgboost"), "1 x (1, 2048Mi) + 3 x (1, 2048Mi) = (4, 8192Mi), 4 first"},
           {example("dask-cluster"), "1 x (1, 2048Mi) + 3 x (1, 2048Mi) = (4, 8192Mi), 4 first"},
           {example("dask-job"), "= (5, 10240Mi), 5 first"},
           // Python's overhead is 40%.
           {example("spark-apache"), "1 x (1, 1433Mi) + 3 x (1, 5734Mi) = (4, 18635Mi), 1 first"},
           {example("spark-scheduled"), "1 x (1, 2867Mi) + 3 x (1, 5734Mi) = (4, 20069Mi), 1 first"},
           {replaced(example("spark-cluster"), "minWorkers: 3", "minWorkers: 1"),
            "1 of 3 x (1, 2048Mi) = (1, 2048Mi), 2 first"},
           {example("ray-cron"), "+ 1 x (500m, 200Mi) = (4500m, 8392Mi), 4 first"},
           {example("disaggregatedset") + "  slices: 3\n",
            "6 x (1, 2048Mi) + 6 x (1, 2048Mi) = (12, 24576Mi), 12 first"},
           {volcanoJob("minAvailable: 3"), "1 x (1, 1024Mi) + 2 of 4 x (1, 1024Mi) = (3, 3072Mi), 3 first"},
           {volcanoJob("minAvailable: 0", "minAvailable: 3"), "3 of 4 x (1, 1024Mi) = (4, 4096Mi), 4 first"},
           {volcanoJob("minAvailable: 1", "dependsOn: {name: [lead]}"), "(5, 5120Mi), 1 first"},
           {volcanoJob("", "partitionPolicy: {minPartitions: 1, partitionSize: 2}"), "(3, 3072Mi), 3 first"},
           {replaceAll(example("disaggregatedset"), "    spec:\n      replicas: 1",
                       "    scaling: {mode: External}\n    spec:\n      replicas: 4"),
            "(4, 8192Mi), 4 first"},
           {replaceAll(example("disaggregatedset"), "    spec:\n      replicas",
                       "    metadata: {annotations: {leaderworkerset.sigs.k8s.io/exclusive-topology: "
                       "rack}}\n    spec:\n      replicas"),
            "(4, 8192Mi), 2 first"},
           {wrapping({component(example("job")),
                      component("{apiVersion: v1, kind: Service, metadata: {name: s}}"),
                      component(example("ray-job"))}),
            "= (8500m, 16584Mi), 8 first"},
           {wrapping({component(unknown, "podSets: [{path: template.spec.pods, replicas: 5}]")}),
            "5 x (1, 1024Mi)"},
       }) {
    CHECK(shapeOf(manifest) == Has{expected});
  }
}

TEST_CASE("kinds: a change goes to the field that the operator reads") {
  struct Row {
    std::string name, kind, field;
  };
  for (const Row& row : std::vector<Row>{
           {"appwrapper", "AppWrapper", "/spec/components/0/template/spec/template/spec/schedulerName"},
           {"dask-cluster", "DaskCluster", "/spec/worker/spec/schedulerName"},
           {"dask-job", "DaskJob", "/spec/job/spec/schedulerName"},
           {"disaggregatedset", "DisaggregatedSet",
            "/spec/roles/1/spec/leaderWorkerTemplate/workerTemplate/spec/schedulerName"},
           {"ray-cron", "RayCronJob", "/spec/jobTemplate/submitterPodTemplate/spec/schedulerName"},
           {"spark-apache", "SparkApplication", "/spec/executorSpec/podTemplateSpec/spec/schedulerName"},
           {"spark-cluster", "SparkCluster", "/spec/sparkConf/spark.kubernetes.scheduler.name"},
           {"spark-scheduled", "ScheduledSparkApplication", "/spec/template/executor/schedulerName"},
       }) {
    const Rendered rendered = render(example(row.name), under("yunikorn"));
    CHECK_MESSAGE(at(rendered[row.kind], row.field) == "yunikorn", row.name);
    CHECK(canonical(render(rendered.text, {"--scheduler", "none"})[row.kind]) ==
          canonical(yaml(example(row.name))));
  }
}

TEST_CASE("kinds: an error within an embedded object names the outer one's field") {
  CHECK(refusal(replaced(example("ray-cron"), "memory: 2Gi", "memory: lots"), under("volcano")) ==
        Has{"spec.jobTemplate.rayClusterSpec.workerGroupSpecs[0].template.spec.containers[0].resources"});
  CHECK(refusal(wrapping({component(example("job-cron"))}), under("volcano")) ==
        Has{"spec.components[0].template: a CronJob cannot be part"});
  const std::string unknown = component(custom("example.org/v1", "Odd", "pods: " + onePod()));
  CHECK(render(wrapping({component(example("job")), unknown}), under("volcano")).warnings ==
        Has{"not a gang: spec.components[1].template holds pods"});
}

TEST_CASE("Volcano's Job: its controller makes the group, from fields that gangline writes") {
  const Rendered rendered =
      render(volcanoJob("minAvailable: 3, queue: old"), under("volcano") + Words{"--priority-class", "high"});
  CHECK(rendered.kinds() == "Job");
  CHECK(rendered.text != Has{"group-name"});
  CHECK(at(rendered["Job"], "/spec/queue") == "team");
  CHECK(at(rendered["Job"], "/spec/priorityClassName") == "high");
  CHECK(at(explain(volcanoJob("minAvailable: 3"), under("volcano")), "/guarantee") == "whole");
  // With the controller's default, the first task would wait for the second, which waits for it.
  CHECK(refusal(volcanoJob("", "dependsOn: {name: [lead]}"), under("volcano")) ==
        Has{"spec.minAvailable: its group would wait for ever for 5 pods"});
  const std::string lowered = replaced(volcanoJob(), "namespace: ml,",
                                       "namespace: ml, annotations: {gangline.dev/min-available: work=2},");
  CHECK(at(render(lowered, under("volcano"))["Job"], "/spec/minAvailable") == "3");
  CHECK(at(render(volcanoJob(), under("volcano"))["Job"], "/spec/minAvailable") == "5");
  CHECK(refusal(volcanoJob("schedulerName: other"), under("volcano")) ==
        Has{"spec.schedulerName: names the scheduler"});
  CHECK(refusal(volcanoJob(), under("kueue")) == Has{"always makes a group for volcano"});
  CHECK(refusal(volcanoJob(), under("volcano") + Words{"--require-topology", "example.org/rack"}) ==
        Has{"spec.networkTopology"});
}

TEST_CASE("kinds: the warning about a vendor's fork has the line that declares it") {
  const TempDir dir;
  for (const auto& [name, group] :
       std::vector<std::pair<std::string, std::string>>{{"spark", "sparkoperator.k8s.io"},
                                                        {"spark-apache", "spark.apache.org"},
                                                        {"kubeflow-pytorch", "kubeflow.org"}}) {
    const std::string fork = replaced(example(name), group, "vendor.example.org");
    const std::string warning = render(fork, under("volcano")).warnings;
    REQUIRE(warning == Has{"." + group + "}}"});
    const Words config = {
        "--config", dir.write("config.yaml", split(warning.substr(warning.find("kinds: {")), '\n').front())};
    CHECK(shapeOf(fork, config) == shapeOf(example(name)));
  }
}

TEST_CASE("kinds: a file in a plugin folder declares one, and the config beats it") {
  const TempDir dir;
  const std::string kind =
      "kinds: {Odd.example.org: {queue: spec.queue, roles: [{podSpec: spec.pod, podLabels: spec.labels, "
      "podAnnotations: spec.notes, replicas: spec.size, minAvailable: 2}]}}";
  dir.write("kinds/odd.yaml", kind);
  const Words folder = {"--plugin-dir", dir.path()};
  const std::string odd = custom("example.org/v1", "Odd", "size: 5, queue: own, pod: " + podSpecOfOne());
  const Rendered rendered = render(odd, folder + Words{"--scheduler", "volcano", "--strict"});
  CHECK(at(rendered["PodGroup"], "/spec/minMember") == "2");
  CHECK(at(rendered["PodGroup"], "/spec/queue") == "own");
  CHECK(at(rendered["Odd"], "/spec/notes/scheduling.k8s.io~1group-name") ==
        at(rendered["PodGroup"], "/metadata/name"));
  CHECK(gangline(Words{"kinds"} + folder).out == Has{dir.path("kinds/odd.yaml")});

  const auto overriding = [&](const std::string& from, const std::string& to) {
    return folder + Words{"--config", dir.write("config.yaml", replaced(kind, from, to))};
  };
  CHECK(shapeOf(odd, overriding("minAvailable: 2", "minAvailable: 4")) == Has{"4 of 5"});
  CHECK(refusal(odd, under("volcano") + overriding("spec.size", "spec.sise")) ==
        Has{"spec.sise: matches nothing"});
  CHECK(refusal(odd, under("volcano") + overriding("spec.size", "spec.workers.size")) ==
        Has{"spec.workers.size: matches nothing"});
  CHECK(refusal(odd, under("volcano") + overriding("spec.pod,", "spec.pods,")) ==
        Has{"spec.pods: is required"});
}

TEST_CASE("kinds: a slip in any path is an error, and copies multiply a role's minimum") {
  const TempDir dir;
  const std::string kind =
      "kinds: {Copy.a.org: {like: Set.a.org}, Set.a.org: {roles: [{each: spec.cliques, podSpec: podSpec, "
      "podLabels: labels, podAnnotations: notes, replicas: replicas, defaultReplicas: 1, minAvailable: "
      "least, times: $.spec.copies}]}}";
  const std::string set = custom(
      "a.org/v1", "Copy",
      "copies: 2, cliques: [{name: a, replicas: 3, least: 2, labels: {a: b}, podSpec: " + podSpecOfOne() +
          "}]");
  CHECK(shapeOf(set, {"--config", dir.write("c.yaml", kind)}) == Has{"4 of 6"});
  struct Row {
    std::string from, to, message;
  };
  for (const Row& row : std::vector<Row>{
           {"spec.cliques", "spec.clique", R"(did you mean "cliques"?)"},
           {": labels", ": lables", "lables: matches nothing"},
           {": replicas", ": replica", "replica: matches nothing"},
           {": least", ": laest", "laest: matches nothing"},
           {".copies", ".copise", "spec.copise: matches nothing"},
           {": least", ": '2'", "must be the path of a field"},
           {"podSpec: podSpec, podLabels: labels, podAnnotations: notes", "template: podSpec",
            "is a bare pod spec"},
           {"{roles: [", "{like: Copy.a.org, roles: [", "is declared by kinds that are declared by it"},
       }) {
    CHECK(refusal(set, under("volcano") +
                           Words{"--config", dir.write("c.yaml", replaced(kind, row.from, row.to))}) ==
          Has{row.message});
  }
  const std::string sharing = dir.write("c.yaml", replaced(kind, ": labels", ": $.spec.labels"));
  const std::string two =
      replaced(set, "cliques: [", "cliques: [{name: b, podSpec: " + podSpecOfOne() + "}, ");
  CHECK(refusal(two, under("volcano") + Words{"--config", sharing}) == Has{"since they share spec.labels"});
}

TEST_CASE("AppWrapper: a component's own settings are refused, and not ignored") {
  const auto wrapped = [](const std::string& metadata) {
    return wrapping({component(Manifest{.metadata = metadata})});
  };
  CHECK(refusal(wrapped("annotations: {gangline.dev/queue: a}"), under("volcano")) ==
        Has{"belongs on the AppWrapper itself"});
  const std::string queued = wrapped("labels: {kueue.x-k8s.io/queue-name: a}");
  CHECK(refusal(queued, under("volcano")) == Has{"belongs to kueue"});
  CHECK(render(queued, under("volcano") + Words{"--overwrite"}).text != Has{"kueue"});
}

TEST_CASE("kinds: a declaration that cannot work is refused, with its field") {
  const TempDir dir;
  for (const auto& [declaration, message] : std::vector<std::pair<std::string, std::string>>{
           {"like: RayJob", "write RayJob.ray.io"},
           {"like: Odd.example.org", "is not a known KIND.GROUP"},
           {"like: Pod", "has no controller"},
           {"like: Job.batch, lifetime: service", "lifetime"},
           {"embeds: {kind: Job.batch}", "embeds.at: is required"},
           {"embeds: {kind: Job.batch, at: spec.job}, roles: []", "cannot go with `embeds`"},
           {"roles: [{podSpec: spec.pod}]", "podLabels: is required"},
           {"roles: [{template: spec.pod, defaultTemplate: {spec: {}}}]", "at least one container"},
           {"roles: [{template: spec.pod}], ends: {path: status.phase, in: [Done]}", "ends.in"},
       }) {
    const Outcome outcome = gangline(
        {"kinds", "--config", dir.write("c.yaml", "kinds: {Odd.example.org: {" + declaration + "}}")});
    CHECK(outcome.status == 2);
    CHECK(outcome.err == Has{message});
  }
}

}  // namespace gangline::test
