// `explain`, `fit` and `status` with racks, devices and replicas.

#include "status/scene.hpp"
#include "support/devices.hpp"
#include "support/shapes.hpp"

namespace gangline::test {
namespace {

std::string inRack(const std::string& name, const std::string& rack, int cpu,
                   const std::string& block = "b") {
  return node(name, "cpu: " + std::to_string(cpu),
              "metadata: {labels: {rack: " + rack + ", block: " + block + "}}");
}

std::string claimingJob(int pods, const std::string& exactly) {
  return std::string(Manifest{.spec = "parallelism: " + std::to_string(pods), .podSpec = claiming("t")}) +
         claimTemplate("t", exactly);
}

std::string threeReplicas(const std::string& metadata = "") {
  return custom("leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet",
                "replicas: 3, leaderWorkerTemplate: {size: 2, workerTemplate: " + templateOf("1", "0") + "}",
                metadata);
}

}  // namespace

TEST_CASE("fit names the domain that has room, or the best that any offers") {
  const Scene scene = Scene().add(inRack("a", "r1", 2) + inRack("b", "r1", 2) + inRack("c", "r7", 3) +
                                  inRack("d", "r7", 3) + node("e", "cpu: 9"));
  const auto minimum = [&](int pods, const std::string& topology) {
    return scene.fit(Manifest{.spec = "parallelism: " + std::to_string(pods)},
                     {"--scheduler", "none", "--require-topology", topology})["gangs"][0]["minimum"];
  };
  CHECK(at(minimum(5, "rack"), "/topology/0/domains") == R"(["r7"])");
  CHECK(at(minimum(8, "rack"), "/shortages/0") == "rack r7 has room for 6 of 8, and no rack has more");
  CHECK(at(minimum(8, "main/4=rack"), "/topology/0/domains") == R"(["r1","r7"])");
  CHECK(at(minimum(10, "main/5=rack"), "/shortages/0") ==
        "main: there is room for 1 of 2 sets of 5 pods, each within one rack");
  CHECK(at(minimum(2, "row"), "/shortages/0") == "no node has the label row");
}

TEST_CASE("fit tells racks of one name apart by their block") {
  const TempDir dir;
  const Words flags = {
      "--scheduler",
      "none",
      "--require-topology",
      "rack",
      "--config",
      dir.write("c", "topology: {levels: [{name: block, nodeLabel: block}, {name: rack, nodeLabel: rack}]}")};
  const Manifest job{.spec = "parallelism: 4"};
  CHECK(Scene().add(inRack("a", "r1", 2, "x") + inRack("b", "r1", 2, "x")).fit(job, flags)["fits"] == true);
  CHECK(Scene().add(inRack("a", "r1", 2, "x") + inRack("b", "r1", 2, "z")).fit(job, flags)["fits"] == false);
}

TEST_CASE("fit keeps a topology beside the pods' own rules") {
  const Scene scene = Scene().add(node("a", "cpu: 8", "metadata: {labels: {rack: r1, host: a}}") +
                                  node("b", "cpu: 8", "metadata: {labels: {rack: r2, host: b}}") +
                                  node("c", "cpu: 8", "metadata: {labels: {rack: r2, host: c}}"));
  const auto minimum = [&](int pods) {
    const Manifest job{.spec = "parallelism: " + std::to_string(pods),
                       .podSpec =
                           "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
                           "[{topologyKey: host, "
                           "labelSelector: {matchLabels: {job-name: w}}}]}}"};
    return scene.fit(job, {"--scheduler", "none", "--require-topology", "rack"})["gangs"][0]["minimum"];
  };
  CHECK(at(minimum(2), "/topology/0/domains") == R"(["r2"])");
  CHECK(at(minimum(3), "/shortages/0") == Has{"rack r2 has room for 2 of 3"});
}

TEST_CASE("explain shows claimed devices, and no guarantee that placeholders cannot keep") {
  const std::string job = claimingJob(3, "deviceClassName: gpu, count: 2");
  const Json plan = explain(job, under("volcano") + Words{"-n", "ml"});
  CHECK(at(plan, "/devices/gpu") + " " + at(plan, "/roles/0/devices/gpu") + " " + at(plan, "/guarantee") ==
        "6 2 whole");
  CHECK(canonical(plan["total"]) == canonical(yaml("cpu: '3'")));
  CHECK(gangline(Words{"explain", "-n", "ml"} + under("kai"), job).out ==
        Has{"each pod claims by the template t: gpu 2"});
  CHECK(gangline(Words{"explain"} + under("kai"), Manifest{.podSpec = claiming("t")}).out ==
        Has{"it is not in the input"});
  for (const char* scheduler : {"yunikorn", "kube-batch"})
    CHECK(at(explain(job, under(scheduler)), "/guarantee") == "none");
  CHECK(refusal(claimingJob(1, "deviceClassName: gpu, allocationMode: All"),
                under("kueue") + Words{"-n", "ml"}) == Has{"ask for a count"});
  CHECK(refusal(Manifest{.podSpec = "resourceClaims: [{name: a, resourceClaimName: b}]"}, under("kueue")) ==
        Has{"ResourceClaim b"});
}

TEST_CASE("fit counts free devices by class") {
  const std::string taken =
      "---\n{apiVersion: resource.k8s.io/v1, kind: ResourceClaim, metadata: {name: c, namespace: other}, "
      "status: "
      "{allocation: {devices: {results: [{driver: gpu.example.org, pool: a, device: d0}]}}}}\n";
  const Scene scene = Scene().add(node("a", "cpu: 8") + node("b", "cpu: 8") + deviceClasses() + taken +
                                  resourceSlice("a", {80, 80, 40, 40}) + resourceSlice("b", {80, 80, 40}));
  const Json answer = scene.fit(claimingJob(3, "deviceClassName: gpu, count: 2"));
  CHECK(at(answer, "/gangs/0/minimum/shortages/0") ==
        Has{"room for 2 of 3; 6 deviceclass/gpu are free, but at most 3 on any node, and a pod needs 2"});
  CHECK(at(answer, "/nodes/0/free/deviceclass~1gpu") == "3");
  CHECK(scene.fit(claimingJob(3, "deviceClassName: large"))["fits"] == true);
  CHECK(scene.fit(claimingJob(4, "deviceClassName: large"))["fits"] == false);
  CHECK(scene.fit(claimingJob(1, "deviceClassName: absent"))["fits"] == false);

  const std::string quota =
      "---\n{apiVersion: v1, kind: ResourceQuota, metadata: {name: q, namespace: ml}, spec: {hard: "
      "{gpu.deviceclass.resource.k8s.io/devices: 1}}}\n";
  CHECK(at(Scene(scene).add(quota).fit(claimingJob(2, "deviceClassName: gpu")),
           "/gangs/0/minimum/shortages/0") == Has{"ResourceQuota q"});
  CHECK(at(Scene(scene)
               .add(claimTemplate("other", "deviceClassName: gpu"))
               .fit(Manifest{.podSpec = claiming("t")}),
           "/gangs/0/minimum/shortages/0") == Has{"there is no ResourceClaimTemplate t"});
}

TEST_CASE("fit cannot tell for devices that it cannot count") {
  struct Row {
    std::string exactly, device, doubt;
  };
  const std::string one = "deviceClassName: gpu";
  for (const Row& row : std::vector<Row>{
           {one + ", selectors: [{cel: {expression: 'device.driver.startsWith(\"gpu\")'}}]", "{}",
            "the device selector"},
           {one + ", selectors: [{cel: {expression: 'device.attributes[\"x\"].absent == 1'}}]", "{}",
            "the device selector"},
           {one + ", allocationMode: All", "{}", "no fixed count"},
           {one + ", count: 9", "{allowMultipleAllocations: true}", "several claims can share"},
           {one, "{taints: [{key: hot}]}", "taints"},
           {one, "{consumesCounters: [{counterSet: a}]}", "partitions"},
       }) {
    const Json answer = Scene()
                            .add(node("a", "cpu: 8") + deviceClasses() + resourceSlice("a", {80}, row.device))
                            .fit(claimingJob(1, row.exactly));
    CHECK(answer["fits"].is_null());
    CHECK(at(answer, "/gangs/0/minimum/doubts") == Has{row.doubt});
  }
  CHECK(at(Scene().add(node("a", "cpu: 8")).fit(claimingJob(1, one)), "/gangs/0/minimum/doubts") ==
        Has{"ResourceSlices were seen"});
}

TEST_CASE("each replica of a LeaderWorkerSet is a gang where the scheduler can tell them apart") {
  const Scene roomForFour = Scene().add(node("a", "cpu: 2") + node("b", "cpu: 2"));
  for (const char* scheduler : {"volcano", "kueue"}) {
    const Json plan = explain(threeReplicas(), under(scheduler));
    CHECK(at(plan, "/gangs") + " of " + at(plan, "/minMember") + at(plan, "/warnings") == "3 of 2[]");
    const Json answer = roomForFour.fit(threeReplicas(), under(scheduler));
    CHECK(answer["fits"] == true);
    CHECK(canonical(answer["gangs"][0]["replicas"]) == canonical(yaml("{wanted: 3, starting: 2}")));
  }
  CHECK(canonical(render(threeReplicas(), {"--scheduler", "volcano"})["PodGroup"]["spec"]) ==
        canonical(yaml(R"(
minMember: 2
subGroupPolicy:
- {name: replica, subGroupSize: 2, minSubGroups: 1,
   matchLabelKeys: [leaderworkerset.sigs.k8s.io/group-index, leaderworkerset.sigs.k8s.io/template-revision-hash]})")));
  CHECK(at(explain(threeReplicas(), under("kai")), "/minMember") == "6");
  CHECK(at(explain(threeReplicas("annotations: {gangline.dev/min-available: '4'}"), under("volcano")),
           "/minMember") == "4");
  CHECK(refusal(threeReplicas(), under("kai") + Words{"--queueing", "kueue"}) ==
        Has{"kai would wait for all"});

  const Scene racks = Scene().add(inRack("a", "r1", 3) + inRack("b", "r2", 3));
  CHECK(at(racks.fit(threeReplicas(), under("volcano")), "/gangs/0/replicas/starting") == "3");
  CHECK(at(racks.fit(threeReplicas(), under("volcano") + Words{"--require-topology", "rack"}),
           "/gangs/0/replicas/starting") == "2");
}

}  // namespace gangline::test
