// The expected fields are those of each scheduler's API types.

#include "status/scene.hpp"
#include "support/shapes.hpp"

namespace gangline::test {
namespace {

Words onRacks(const std::string& scheduler, const Words& more = {}) {
  return Words{"--scheduler", scheduler, "--config", sourcePath("examples/gpu/config.yaml")} +
         (scheduler == "kueue" ? Words{"--queue", "team"} : Words()) + more;
}

Words requiring(const std::string& scheduler, const std::string& topology) {
  return onRacks(scheduler, {"--require-topology", topology});
}

std::string fourPods(const std::string& annotations = "", const std::string& podAnnotations = "") {
  return Manifest{.spec = "parallelism: 4",
                  .metadata = "annotations: {" + annotations + "}",
                  .podMetadata = "annotations: {" + podAnnotations + "}"};
}

std::string headAndWorkers(int heads = 1) {
  return application({"name: head, replicas: " + std::to_string(heads), "name: worker, replicas: 4"});
}

std::string twoJobsOfTwo() {
  return custom("jobset.x-k8s.io/v1alpha2", "JobSet",
                "replicatedJobs: [{name: worker, replicas: 2, template: {spec: {parallelism: 2, completions: "
                "2, template: " +
                    templateOf("1", "1Gi") + "}}}]");
}

/// Kueue's topology annotations, without their prefix.
std::string podSetKeysOf(const Json& pod) {
  constexpr std::string_view prefix = "kueue.x-k8s.io/podset-";
  Json keys = Json::object();
  for (const auto& entry : pod["metadata"]["annotations"].items()) {
    if (entry.key().starts_with(prefix)) keys[entry.key().substr(prefix.size())] = entry.value();
  }
  return canonical(keys);
}

std::string labelsOfPods(const Rendered& rendered, const std::string& key) {
  std::string values;
  for (const Json& object : rendered.objects) {
    if (at(object, "/kind") == "Pod") values += at(object, labelAt(key)) + " ";
  }
  return values;
}

}  // namespace

TEST_CASE("topology: one annotation reaches each scheduler's group") {
  struct Row {
    std::string scheduler, field, expected;
  };
  for (const Row& row : std::vector<Row>{
           {"volcano", "networkTopology", "{mode: hard, highestTierName: example.org/rack}"},
           {"kai", "topologyConstraint", "{topology: dc, requiredTopologyLevel: example.org/rack}"},
           {"kubernetes", "schedulingConstraints", "{topology: [{key: example.org/rack}]}"},
       }) {
    for (const std::string value : {"rack", "example.org/rack", "main=rack", "' rack , '"}) {
      const Rendered rendered =
          render(fourPods("gangline.dev/require-topology: " + value), onRacks(row.scheduler));
      CHECK(canonical(rendered["PodGroup"]["spec"][row.field]) == canonical(yaml(row.expected)));
      CHECK(rendered.warnings == "");
    }
  }
}

TEST_CASE("topology: Kueue's annotations") {
  const auto keys = [](const Words& flags) {
    return podSetKeysOf(render(fourPods(), flags)["Job"]["spec"]["template"]);
  };
  CHECK(keys(requiring("kueue", "rack")) == canonical(yaml("required-topology: example.org/rack")));
  CHECK(keys(onRacks("kueue", {"--prefer-topology", "rack"})) ==
        canonical(yaml("preferred-topology: example.org/rack")));
  CHECK(keys(requiring("kueue", "rack,main/2=host")) ==
        canonical(yaml("{required-topology: example.org/rack, slice-required-topology: "
                       "kubernetes.io/hostname, slice-size: '2'}")));
  CHECK(
      keys(requiring("kueue", "main/2=host,main/4=rack")) ==
      canonical(
          {{"slice-required-topology-constraints",
            R"([{"size":4,"topology":"example.org/rack"},{"size":2,"topology":"kubernetes.io/hostname"}])"}}));
  for (const Json& object : render(headAndWorkers(), requiring("kueue", "rack")).objects) {
    if (at(object, "/kind") == "Pod")
      CHECK(podSetKeysOf(object) ==
            canonical(yaml("{required-topology: example.org/rack, group-name: gang}")));
  }
}

TEST_CASE("topology: roles and slices are subgroups under Volcano and KAI") {
  const Rendered volcano = render(headAndWorkers(), requiring("volcano", "rack,worker/2=host"));
  CHECK(canonical(volcano["PodGroup"]["spec"]) == canonical(yaml(R"(
minMember: 5
networkTopology: {mode: hard, highestTierName: example.org/rack}
subGroupPolicy:
- {name: head, labelSelector: {matchLabels: {volcano.sh/task-spec: head}}, matchLabelKeys: [volcano.sh/task-spec],
   subGroupSize: 1, minSubGroups: 1}
- {name: worker, labelSelector: {matchLabels: {volcano.sh/task-spec: worker}}, matchLabelKeys: [volcano.sh/partition-id],
   subGroupSize: 2, minSubGroups: 2, networkTopology: {mode: hard, highestTierName: kubernetes.io/hostname}})")));
  CHECK(labelsOfPods(volcano, "volcano.sh/partition-id") == "(absent) 0 0 1 1 ");
  CHECK(at(render(twoJobsOfTwo(), requiring("volcano", "worker/2=rack"))["PodGroup"],
           "/spec/subGroupPolicy/0/matchLabelKeys/0") == "jobset.sigs.k8s.io/job-index");

  const Rendered kai = render(headAndWorkers(), requiring("kai", "worker=rack,worker/2=host"));
  CHECK(canonical(kai["PodGroup"]["spec"]["subGroups"]) == canonical(yaml(R"(
- {name: head, minMember: 1}
- {name: worker, topologyConstraint: {topology: dc, requiredTopologyLevel: example.org/rack}}
- {name: worker-slice-0, parent: worker, minMember: 2, topologyConstraint: &host {topology: dc, requiredTopologyLevel: kubernetes.io/hostname}}
- {name: worker-slice-1, parent: worker, minMember: 2, topologyConstraint: *host})")));
  CHECK(labelsOfPods(kai, "kai.scheduler/subgroup-name") ==
        "head worker-slice-0 worker-slice-0 worker-slice-1 worker-slice-1 ");
}

// KAI's allocate action fails such a group with "no topology constraints were found".
TEST_CASE("topology: KAI's group gets no Topology without a level") {
  CHECK(at(render(fourPods("kai.scheduler/topology: dc"), onRacks("kai"))["PodGroup"],
           "/spec/topologyConstraint") == "(absent)");
}

TEST_CASE("topology: what a scheduler cannot express is refused, or as a preference gets a warning") {
  struct Row {
    std::string scheduler, manifest, topology, reason;
  };
  for (const Row& row : std::vector<Row>{
           {"yunikorn", fourPods(), "rack", "yunikorn"},
           {"coscheduling", fourPods(), "rack", "coscheduling"},
           {"my-scheduler", fourPods(), "rack", "my-scheduler"},
           {"volcano", fourPods(), "main/2=rack", "these pods share a template"},
           {"volcano", twoJobsOfTwo(), "worker/4=rack", "these pods share a template"},
           {"volcano", example("job-cron"), "rack", "takes no level"},
           {"volcano", fourPods("", "scheduling.k8s.io/group-name: mine"), "rack", "your PodGroup"},
           {"kai", fourPods(), "main/2=rack", "these pods share a template"},
           {"kueue", headAndWorkers(2), "rack", "only two roles"},
           {"kueue", headAndWorkers(), "rack,worker=host", "not for both"},
           {"kueue", application({"name: a, replicas: 4, minAvailable: 2"}), "rack", "spare pods"},
           {"kueue", example("deployment"), "rack", "one by one"},
           {"kueue", example("spark"), "executor=rack", "join their Workload later"},
           {"kubernetes", headAndWorkers(), "worker=rack", "one level for all its pods"},
       }) {
    CAPTURE(row.scheduler + " " + row.topology);
    const Words flags = onRacks(row.scheduler, {"--plugin-dir", buildPath("examples/plugins")});
    const std::string error = refusal(row.manifest, flags + Words{"--require-topology", row.topology});
    CHECK((error == Has{"the topology"} && error == Has{row.reason}));
    const std::string warnings =
        render(row.manifest, flags + Words{"--prefer-topology", row.topology}).warnings;
    CHECK((warnings == Has{"the topology"} && warnings == Has{row.reason}));
  }
  CHECK(refusal(fourPods(), {"--scheduler", "kai", "--require-topology", "rack"}) ==
        Has{"set topology.name"});
}

TEST_CASE("topology: a slip is named") {
  for (const auto& [topology, message] : std::vector<std::pair<std::string, std::string>>{
           {"rak", R"(did you mean "rack"?)"},
           {"wroker=rack", R"(did you mean "worker"?)"},
           {"worker/3=rack", "has 4 pods, which is no multiple of 3"},
           {"worker/0=rack", "write it like worker/8=rack"},
           {"rack,host", "the same pods as an earlier entry"},
           {"worker=", "neither a level"},
           {"the whole rack", "neither a level"},
       }) {
    CHECK(refusal(headAndWorkers(), requiring("volcano", topology)) == Has{message});
  }
  const TempDir dir;
  CHECK(refusal(fourPods(),
                under("volcano") + Words{"--config", dir.write("c", "topology: {levels: [{name: rack}]}")}) ==
        Has{"nodeLabel"});
}

TEST_CASE("topology: --overwrite carries it from one scheduler's keys to another's") {
  const TempDir dir;
  const Words flags = {
      "--overwrite", "--queue", "team", "--config",
      dir.write("c", "topology: {name: dc, levels: [{name: rack, nodeLabel: example.org/rack, tier: 1}]}")};
  const std::map<std::string, std::string> own = {
      {"kueue", "kueue.x-k8s.io/podset-required-topology: example.org/rack"},
      {"kai", "kai.scheduler/topology: dc, kai.scheduler/topology-required-placement: example.org/rack"},
      {"volcano", "volcano.sh/network-topology-mode: hard, volcano.sh/network-topology-highest-tier: '1'"}};
  for (const auto& entry : own) {
    const std::string manifest = fourPods("", entry.second);
    for (const std::string scheduler : {"kueue", "kai", "volcano", "kubernetes"}) {
      if (scheduler == "kubernetes") {
        CHECK(at(render(manifest, flags + Words{"--scheduler", scheduler})["PodGroup"],
                 "/spec/schedulingConstraints/topology/0/key") == "example.org/rack");
      }
      const Json topology = explain(manifest, flags + Words{"--scheduler", scheduler})["topology"];
      CHECK(topology.size() == 1);
      CHECK(at(topology, "/0/nodeLabel") + " " + at(topology, "/0/required") == "example.org/rack true");
    }
    CHECK(refusal(manifest, flags + Words{"--scheduler", "yunikorn"}) == Has{"requires the topology"});
  }
  CHECK(refusal(fourPods("", own.at("volcano")), onRacks("kai", {"--overwrite"})) == Has{"has that `tier`"});
  const std::string slices =
      "kueue.x-k8s.io/podset-slice-required-topology: example.org/rack, kueue.x-k8s.io/podset-slice-size: "
      "'2'";
  CHECK(refusal(fourPods("", slices), onRacks("kai", {"--overwrite"})) == Has{"main/2=example.org/rack"});
}

TEST_CASE("topology: a flag beats the scheduler's own keys, but a preference beats no requirement") {
  const std::string manifest = fourPods("", "kueue.x-k8s.io/podset-required-topology: example.org/rack");
  const Rendered moved = render(manifest, requiring("kueue", "main/2=host"));
  CHECK(podSetKeysOf(moved["Job"]["spec"]["template"]) ==
        canonical(yaml("{slice-required-topology: kubernetes.io/hostname, slice-size: '2'}")));
  CHECK(moved.warnings == Has{"is overruled"});
  const Rendered kept = render(manifest, onRacks("kueue", {"--prefer-topology", "host"}));
  CHECK(podSetKeysOf(kept["Job"]["spec"]["template"]) ==
        canonical(yaml("required-topology: example.org/rack")));
  CHECK(kept.warnings == Has{"the preferred topology is not used"});
}

TEST_CASE("topology: a level that the scheduler does not know is an obstacle") {
  const auto obstacles = [](const std::string& objects, const std::string& scheduler) {
    const Scene scene =
        Scene().add(node("a", "cpu: 8", "metadata: {labels: {example.org/rack: r1}}") + objects);
    return scene.fit(fourPods(), requiring(scheduler, "rack"))["gangs"][0]["minimum"]["shortages"].dump();
  };
  const std::string hyperNodes = "---\n" + readFile(sourcePath("examples/gpu/volcano.yaml"));
  const auto config = [](const std::string& plugin) {
    return "---\n{apiVersion: v1, kind: ConfigMap, metadata: {namespace: volcano-system, name: "
           "volcano-scheduler-configmap}, data: {c: '" +
           plugin + "'}}\n";
  };
  CHECK(obstacles(hyperNodes + config("- name: network-topology-aware"), "volcano") == "[]");
  CHECK(obstacles(hyperNodes + config("# - name: network-topology-aware"), "volcano") ==
        Has{"add the plugin"});
  CHECK(obstacles("---\n{apiVersion: topology.volcano.sh/v1alpha1, kind: HyperNode, metadata: {name: a}, "
                  "spec: {tierName: b}}",
                  "volcano") == Has{"no HyperNode with the tierName example.org/rack"});
  CHECK(obstacles("---\n{apiVersion: kai.scheduler/v1alpha1, kind: Topology, metadata: {name: dc}, spec: "
                  "{levels: [{nodeLabel: b}]}}",
                  "kai") == Has{"has no level example.org/rack"});
  const std::string queue =
      "---\n" + replaced(readFile(sourcePath("examples/gpu/kueue.yaml")), "name: gpu", "name: team");
  CHECK(obstacles(queue, "kueue") != Has{"no flavor"});
  CHECK(obstacles(replaced(queue, "nodeLabel: example.org/rack", "nodeLabel: b"), "kueue") ==
        Has{"no flavor of the queue team"});
}

TEST_CASE("topology: status reports a gang that was bound across domains") {
  const auto flaws = [](const std::string& topology, int onFirst) {
    Scene scene;
    scene
        .add(node("a", "cpu: 8", "metadata: {labels: {example.org/rack: r1}}") +
             node("b", "cpu: 8", "metadata: {labels: {example.org/rack: r2}}"))
        .addRendered(fourPods(), requiring("kueue", topology))
        .addPods(onFirst, "{spec: {nodeName: a}}")
        .addPods(4 - onFirst, "{spec: {nodeName: b}}");
    return scene.status()["flaws"].dump();
  };
  CHECK(flaws("rack", 4) != Has{"across-domains"});
  CHECK(flaws("rack", 3) == Has{"it requires example.org/rack, and has 3 in r1, 1 in r2"});
  CHECK(flaws("main/2=rack", 2) != Has{"across-domains"});
  CHECK(flaws("main/2=rack", 3) == Has{"across-domains"});
}

TEST_CASE("plugins list shows each plugin's features") {
  const Json plugins = Json::parse(gangline({"plugins", "list", "-o", "json"}).out);
  std::map<std::string, std::string> features;
  for (const Json& plugin : plugins) features[at(plugin, "/name")] = at(plugin, "/features");
  CHECK(features["volcano"] == R"(["topology","replicas","queued"])");
  CHECK(features["yunikorn"] == "[]");
  CHECK(gangline({"plugins", "list"}).out == Has{"topology,replicas,queueing"});
}

}  // namespace gangline::test
