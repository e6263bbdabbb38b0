#include "support/shapes.hpp"

namespace gangline::test {
namespace {

/// The inside of a cluster's spec, with a head of 1 CPU and 2Gi, and one group of workers.
std::string raySpec(const std::string& group, const std::string& more = "",
                    const std::string& worker = templateOf("2", "4Gi")) {
  return "headGroupSpec: {template: " + templateOf("1", "2Gi") +
         "}, workerGroupSpecs: [{groupName: Gpu_A, template: " + worker + ", " + group + "}], " + more;
}

std::string rayCluster(const std::string& spec, const std::string& metadata = "") {
  return custom("ray.io/v1", "RayCluster", spec, metadata);
}

std::string rayJob(const std::string& more) {
  return custom("ray.io/v1", "RayJob", "rayClusterSpec: {" + raySpec("replicas: 2") + "}, " + more);
}

}  // namespace

TEST_CASE("Ray: pods are counted and sized with what KubeRay adds") {
  const std::string scaled = "enableInTreeAutoscaling: true";
  const std::vector<std::pair<std::string, std::string>> rows = {
      {rayCluster(raySpec("minReplicas: 2, numOfHosts: 4", scaled)),
       "1 x (1500m, 2560Mi) + 8 x (2, 4096Mi) = (17500m, 35328Mi), 9 first"},
      {rayCluster(raySpec("replicas: 3, minReplicas: 1", scaled)),
       "+ 1 of 3 x (2, 4096Mi) = (3500m, 6656Mi), 2 first"},
      {rayCluster(raySpec("replicas: 3, minReplicas: 1")),
       "1 x (1, 2048Mi) + 3 x (2, 4096Mi) = (7, 14336Mi), 4 first"},
      {rayCluster(raySpec("replicas: 9, maxReplicas: 2")), "+ 2 x"},
      {rayCluster(raySpec("replicas: 9, suspend: true")), "+ 0 x"},
      {rayCluster(raySpec("")), "+ 0 x"},
      {rayCluster(raySpec("replicas: 1", "", templateOf("100m", "1Gi"))), "+ 1 x (200m, 1024Mi)"},
      {rayCluster(raySpec("", scaled + ", autoscalerOptions: {resources: {limits: {cpu: 2}}}")),
       "1 x (3, 2048Mi) +"},
      {rayCluster(raySpec("replicas: 1", "historyServerOptions: {collectorOptions: {image: c}}")),
       "1 x (1050m, 2112Mi) + 1 x (2050m, 4160Mi)"},
      {custom("ray.io/v1", "RayService", "rayClusterConfig: {" + raySpec("replicas: 2") + "}"),
       "= (5, 10240Mi), 3 first"},
      {rayJob(""), "+ 2 x (2, 4096Mi) + 1 x (500m, 200Mi) = (5500m, 10440Mi), 3 first"},
      {rayJob("submitterPodTemplate: " + templateOf("3", "1Gi")),
       "+ 1 x (3, 1024Mi) = (8, 11264Mi), 3 first"},
      {rayJob("submissionMode: SidecarMode"),
       "1 x (1500m, 2248Mi) + 2 x (2, 4096Mi) = (5500m, 10440Mi), 3 first"},
      {rayJob("submissionMode: HTTPMode"), "= (5, 10240Mi), 3 first"},
  };
  for (const auto& row : rows) CHECK(shapeOf(row.first) == Has{row.second});
  CHECK(render(rows[0].first, under("volcano")).warnings == Has{"the autoscaler adds"});
  CHECK(render(rayCluster(raySpec("replicas: 1", "gcsFaultToleranceOptions: {redisAddress: r}")),
               under("volcano"))
            .warnings == Has{"cleaning Redis"});
}

TEST_CASE("Ray: the operator's containers are counted, and not written") {
  const Rendered rendered =
      render(rayCluster(raySpec("replicas: 1", "enableInTreeAutoscaling: true")), under("volcano"));
  for (const char* absent : {"autoscaler\n", "wait-gcs-ready", "ray.io/node-type"}) {
    CHECK(rendered.text != Has{absent});
  }
  const Json& worker = rendered["RayCluster"]["spec"]["workerGroupSpecs"][0]["template"];
  CHECK(at(worker, "/spec/schedulerName") == "volcano");
  CHECK(at(worker, labelAt("gangline.dev/role")).starts_with("gpu-a-"));
}

TEST_CASE("Ray: the default submitter is written out whole, and follows the head's image") {
  const Rendered rendered = render(rayJob(""), under("volcano"));
  CHECK(canonical(rendered["RayJob"]["spec"]["submitterPodTemplate"]["spec"]) ==
        canonical(yaml(
            "{restartPolicy: Never, schedulerName: volcano, containers: [{name: ray-job-submitter, image: i, "
            "resources: {requests: {cpu: 500m, memory: 200Mi}, limits: {cpu: '1', memory: 1Gi}}}]}")));
  Json edited = rendered["RayJob"];
  edited["spec"]["rayClusterSpec"]["headGroupSpec"]["template"]["spec"]["containers"][0]["image"] = "newer";
  CHECK(at(render(edited.dump(), under("volcano"))["RayJob"],
           "/spec/submitterPodTemplate/spec/containers/0/image") == "newer");
  edited["spec"]["submitterPodTemplate"]["spec"]["containers"][0]["image"] = "own";
  CHECK(at(render(edited.dump(), under("kai"))["RayJob"], "/spec/submitterPodTemplate/spec/restartPolicy") ==
        "Never");

  const TempDir dir;
  const Words flags = {"--pod-template",
                       "head=" + dir.write("t.yaml", "spec: {containers: [{name: main, image: patched}]}")};
  CHECK(at(render(rayJob(""), under("volcano") + flags)["RayJob"],
           "/spec/submitterPodTemplate/spec/containers/0/image") == "patched");
  CHECK(render(rayJob("submissionMode: SidecarMode"), under("volcano")).text != Has{"submitter"});
}

TEST_CASE("Ray: a template's sidecar comes after Ray's own container") {
  const TempDir dir;
  const Words flags = {"--scheduler", "none", "--pod-template",
                       dir.write("t.yaml", "spec: {containers: [{name: log, image: l}]}")};
  const Json containers =
      render(rayCluster(raySpec("")),
             flags)["RayCluster"]["spec"]["headGroupSpec"]["template"]["spec"]["containers"];
  CHECK(at(containers, "/0/name") + " " + at(containers, "/1/name") == "main log");
}

TEST_CASE("Ray: KubeRay's own gang is a conflict, and a job on an existing cluster is no gang") {
  const std::string labelled =
      rayCluster(raySpec(""), "labels: {ray.io/gang-scheduling-enabled: 'true', team: a}");
  CHECK(refusal(labelled, under("yunikorn")) ==
        Has{R"(metadata.labels["ray.io/gang-scheduling-enabled"]: asks its operator)"});
  CHECK(at(render(labelled, under("yunikorn") + Words{"--overwrite"})["RayCluster"], "/metadata/labels") ==
        R"({"team":"a"})");
  CHECK(refusal(rayCluster(raySpec("labels: {kueue.x-k8s.io/queue-name: a}")), under("volcano")) ==
        Has{R"(spec.workerGroupSpecs[0].labels["kueue.x-k8s.io/queue-name"]: belongs to kueue)"});
  CHECK(at(explain(rayCluster(raySpec(""), "labels: {volcano.sh/queue-name: a}"), {"--scheduler", "volcano"}),
           "/queue") == "a");

  const std::string guest = custom("ray.io/v1", "RayJob", "clusterSelector: {ray.io/cluster: c}");
  CHECK(render(guest, under("volcano")).text == guest);
  CHECK(render(guest, under("volcano")).warnings == Has{"runs on an existing cluster"});
  CHECK(refusal(rayCluster(raySpec("replicas: 99999, numOfHosts: 99999")), under("volcano")) ==
        Has{"more than 100000"});
}

}  // namespace gangline::test
