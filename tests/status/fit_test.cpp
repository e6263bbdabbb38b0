// `gangline fit` on snapshots. tests/cluster/fit_test.cpp compares it with kube-scheduler.

#include "manifest/text.hpp"
#include "status/scene.hpp"

namespace gangline::test {
namespace {

std::string job(int pods, const std::string& podSpec = "", const std::string& name = "w") {
  return Manifest{.spec = "parallelism: " + std::to_string(pods), .podSpec = podSpec, .name = name};
}

std::string sized(const std::string& manifest, const std::string& requests) {
  return replaced(manifest, "cpu: 1", requests);
}

std::string linesAt(const Json& answer, const std::string& pointer) {
  return join(answer.at(Json::json_pointer(pointer)).get<Words>(), " | ");
}
std::string shortagesOf(const Json& answer) { return linesAt(answer, "/gangs/0/minimum/shortages"); }
std::string doubtsOf(const Json& answer) { return linesAt(answer, "/gangs/0/minimum/doubts"); }
std::string unevaluatedOf(const Json& answer) { return linesAt(answer, "/gangs/0/unevaluated"); }

Scene threeNodes(const std::string& cpu = "2") {
  return Scene().add(node("a", "cpu: " + cpu) + node("b", "cpu: " + cpu) + node("c", "cpu: " + cpu));
}

Scene zonedNodes() {
  const auto zoned = [](const std::string& name, const std::string& zone) {
    return node(name, "cpu: 4", "metadata: {labels: {host: " + name + ", zone: '" + zone + "'}}");
  };
  return Scene().add(zoned("a", "x") + zoned("b", "x") + zoned("c", "y"));
}

std::string repelling(const std::string& key, const std::string& labels, const std::string& more = "") {
  return "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: " +
         key + ", labelSelector: {matchLabels: {" + labels + "}}" + more + "}]}}";
}

std::string attracting(const std::string& key, const std::string& labels) {
  return replaced(repelling(key, labels), "podAntiAffinity", "podAffinity");
}

/// A sidecar with the container port 80.
std::string listening(const std::string& fields) {
  return "initContainers: [{name: s, image: s, restartPolicy: Always, ports: [{containerPort: 80, " + fields +
         "}]}]";
}

std::string resourceQuota(const std::string& fields) {
  return "---\n{apiVersion: v1, kind: ResourceQuota, metadata: {name: q, namespace: ml}, " + fields + "}\n";
}

std::string volcano(const std::string& kind, const std::string& fields) {
  return "---\n{apiVersion: scheduling.volcano.sh/v1beta1, kind: " + kind + ", " + fields + "}\n";
}

std::string kueue(const std::string& kind, const std::string& name, const std::string& fields) {
  return "---\n{apiVersion: kueue.x-k8s.io/v1beta2, kind: " + kind + ", metadata: {name: " + name + "}, " +
         fields + "}\n";
}

/// The flavor `spot` has 4 CPU, of which 3 are taken, and `steady` has 3 on the node c.
Scene kueueWithTwoFlavors() {
  return threeNodes("8").add(
      node("c", "cpu: 2", "metadata: {labels: {pool: steady}}") +
      kueue("LocalQueue", "team", "spec: {clusterQueue: all}") + kueue("ResourceFlavor", "spot", "spec: {}") +
      kueue("ResourceFlavor", "steady", "spec: {nodeLabels: {pool: steady}}") +
      kueue("ClusterQueue", "all",
            "spec: {namespaceSelector: {}, resourceGroups: [{flavors: [{name: spot, resources: [{name: cpu, "
            "nominalQuota: 4}]}, "
            "{name: steady, resources: [{name: cpu, nominalQuota: '3'}]}]}]}, "
            "status: {flavorsReservation: [{name: spot, resources: [{name: cpu, total: '3'}]}]}"));
}

}  // namespace

TEST_CASE("a node's room is what it has, less each bound pod that has not ended") {
  for (const Words& row : std::vector<Words>{
           {pod("p", "a", "cpu: 1"), "3"},
           {pod("p", "a", "cpu: 1") + pod("p", "a", "cpu: 1"), "3"},
           {pod("p", "a", "cpu: 1", "spec: {schedulerName: volcano}, status: {phase: Pending}"), "3"},
           {pod("p", "a", "cpu: 1", "metadata: {deletionTimestamp: '2026-01-01T00:00:00Z'}"), "3"},
           {pod("p", "a", "cpu: 1", "status: {phase: Succeeded}") +
                pod("q", "a", "cpu: 1", "status: {phase: Failed}"),
            "4"},
           {pod("p", "", "cpu: 1") + pod("q", "gone", "cpu: 1"), "4"},
           {pod("p", "a", "cpu: 1",
                "spec: {overhead: {cpu: 250m}, initContainers: [{name: i, resources: {requests: {cpu: "
                "2}}}]}"),
            "1750m"},
           {pod("p", "a", "cpu: 1",
                "status: {conditions: [{type: PodResizeInProgress, status: 'True'}], containerStatuses: "
                "[{name: c, resources: "
                "{requests: {cpu: 3}}}]}"),
            "1"},
           {pod("p", "a", "cpu: 9"), "0"},
           {pod("p", "a", "cpu: 1e30"), "0"},
       }) {
    CHECK_MESSAGE(at(Scene().add(node("a", "cpu: 4") + row[0]).fit(job(1)), "/nodes/0/free/cpu") == row[1],
                  row[0]);
  }
}

TEST_CASE("an overcommitted node takes nothing from the room of others") {
  const Json answer = threeNodes().add(pod("p", "a", "cpu: 5")).fit(job(4));
  CHECK(canonical(answer["gangs"][0]["minimum"]["placement"]) ==
        canonical(yaml("[{role: main, node: b, pods: 2}, {role: main, node: c, pods: 2}]")));
}

TEST_CASE("each scheduler's share of a node is shown apart") {
  const Scene scene =
      Scene().add(node("a", "cpu: 8") + pod("p", "a", "cpu: 1") +
                  pod("q", "a", "cpu: 2", "spec: {schedulerName: volcano}") +
                  pod("r", "a", "cpu: 4", "metadata: {labels: {kueue.x-k8s.io/podset: main}}"));
  CHECK(canonical(scene.fit(job(1))["gangs"][0]["use"][0]["held"]) ==
        canonical(yaml("{default-scheduler: '1', kueue: '4', volcano: '2'}")));
  const std::string text = scene.attempt(Words{"fit"} + under("volcano"), job(1)).out;
  CHECK(text == Has{"[######+++++++++++++++...]  1 of 8 free  # volcano 2  + others 5"});
  CHECK(text == Has{"NODE  RESOURCE  ALLOCATABLE  VOLCANO  OTHERS  FREE\na     cpu       8            2      "
                    "  5       1\n"});
}

TEST_CASE("fit says what is short") {
  const std::string taint = "spec: {taints: [{key: gpu, value: 'yes', effect: NoSchedule}]}";
  for (const Words& row : std::vector<Words>{
           {pod("p", "a", "cpu: 1") + pod("q", "b", "cpu: 1") + pod("r", "c", "cpu: 1"),
            sized(job(1), "cpu: 2"),
            "main: room for 0 of 1; 3 CPU are free, but at most 1 on any node, and a pod needs 2; "
            "default-scheduler pods hold 3 CPU"},
           {"", sized(job(1), "example.org/gpu: 1"), "no node that it may use has example.org/gpu"},
           {node("a", "cpu: 2, pods: 1"), job(6), "room for 5 of 6"},
           {node("a", "cpu: 2", "spec: {unschedulable: true}"), job(6), "1 node is cordoned"},
           {node("a", "cpu: 2", "status: {conditions: [{type: Ready, status: Unknown}]}"), job(6),
            "1 node is not ready"},
           {node("a", "cpu: 2", taint), job(6), "1 node is tainted gpu=yes:NoSchedule"},
           {"", job(1, "nodeSelector: {zone: x}"), "3 nodes are outside its nodeSelector"},
           {"", job(7), "it would not fit even if the nodes were empty"},
           {"", application({"name: x, replicas: 4", "name: z, replicas: 3"}),
            "each role fits alone, but not all together; 6 CPU are free, and they need 7"},
       }) {
    const Json answer = threeNodes().add(row[0]).fit(row[1]);
    CHECK(shortagesOf(answer) == Has{row[2]});
    CHECK(doubtsOf(answer) == "");
  }
}

TEST_CASE("a gang whose minimum fits would start, though the whole of it does not fit") {
  const Json answer = threeNodes().fit(application({"name: r, replicas: 8, minAvailable: 5"}));
  CHECK(answer["fits"] == true);
  CHECK(linesAt(answer, "/gangs/0/whole/shortages") == Has{"r: room for 6 of 8"});
}

TEST_CASE("fit never says yes about a rule that it skipped") {
  for (const Words& row : std::vector<Words>{
           {"volumes: [{name: v, persistentVolumeClaim: {claimName: c}}]", "volumes"},
           {"resourceClaims: [{name: c}]", "resource claims"},
           {"schedulingGates: [{name: g}]", "scheduling gates"},
           {repelling("host", "app: x", ", namespaceSelector: {matchLabels: {team: x}}"),
            "no Namespace was seen"},
           {repelling("host", "batch.kubernetes.io/job-completion-index: '0'"), "which a controller may add"},
       }) {
    const Json answer = zonedNodes().fit(job(1, row[0]));
    CHECK(answer["fits"].is_null());
    CHECK(doubtsOf(answer) == Has{row[1]});
    CHECK(unevaluatedOf(answer) == Has{row[1]});
    CHECK(zonedNodes().fit(job(99, row[0]))["fits"] == false);
  }
  CHECK(threeNodes().fit(job(1, "volumes: [{name: v, emptyDir: {}}]"))["fits"] == true);
}

TEST_CASE("a claim that all nodes can mount is no obstacle") {
  const auto fitsWith = [](const std::string& mode, const std::string& volumeSpec) {
    return threeNodes()
        .add(
            "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: c, namespace: ml}, spec: "
            "{volumeName: v, accessModes: [" +
            mode + "]}}\n---\n{apiVersion: v1, kind: PersistentVolume, metadata: {name: v}, spec: {" +
            volumeSpec + "}}")
        .fit(job(4, "volumes: [{name: v, persistentVolumeClaim: {claimName: c}}]"))["fits"];
  };
  CHECK(fitsWith("ReadWriteMany", "") == true);
  CHECK(fitsWith("ReadWriteOnce", "").is_null());
  CHECK(fitsWith("ReadWriteMany", "nodeAffinity: {required: {}}").is_null());
}

TEST_CASE("a no is not certain for pods that may preempt") {
  const Scene scene = threeNodes().add(pod("p", "a", "cpu: 1"));
  CHECK(doubtsOf(scene.fit(job(6, "priorityClassName: high"))) == Has{"preemption was not evaluated"});
  CHECK(doubtsOf(scene.fit(job(7, "priorityClassName: high"))) == "");
  CHECK(doubtsOf(scene.fit(job(6))) == "");
}

TEST_CASE("fit honours host ports, pod affinity, anti-affinity and topology spread") {
  struct Row {
    std::string others;
    std::string podSpec;
    int most;  ///< Counted by hand: a and b are in the zone x, c is in y, and each has room for 4.
    std::string rule;
  };
  const auto neighbour = [](const std::string& node, const std::string& more = "") {
    return pod("p", node, "cpu: 0", "metadata: {namespace: ml, labels: {app: db}}" + more);
  };
  const auto spread = [](const std::string& more) {
    return "topologySpreadConstraints: [{topologyKey: zone, maxSkew: 1, whenUnsatisfiable: DoNotSchedule, "
           "labelSelector: {matchLabels: {job-name: w}}" +
           more + "}]";
  };
  const std::string namespaces =
      "---\n{apiVersion: v1, kind: Namespace, metadata: {name: other, labels: {team: x}}}\n";
  const std::string foreign = pod("p", "a", "cpu: 0", "metadata: {labels: {app: db}}");
  const std::string listener =
      pod("p", "a", "cpu: 0", "spec: {containers: [{name: c, ports: [{hostPort: 80}]}]}");
  for (const Row& row : std::vector<Row>{
           {"", listening("hostPort: 80"), 3, "host port 80"},
           {listener, listening("hostPort: 80"), 2, "host port 80"},
           {listener, listening("hostPort: 80, protocol: UDP"), 3, "host port 80"},
           {listener, "hostNetwork: true, " + listening("name: p"), 2, "host port 80"},
           {"", repelling("host", "job-name: w"), 3, "its pod anti-affinity on host"},
           {"", repelling("zone", "job-name: w"), 2, "its pod anti-affinity on zone"},
           {neighbour("a"), repelling("zone", "app: db"), 4, "its pod anti-affinity on zone"},
           {foreign, repelling("zone", "app: db"), 12, "a pod needs 1"},
           {foreign + namespaces,
            repelling("host", "app: db", ", namespaceSelector: {matchLabels: {team: x}}"), 8,
            "anti-affinity"},
           {neighbour("c", ", spec: {" + repelling("host", "job-name: w") + "}"), "", 8,
            "other pods' anti-affinity on host"},
           {neighbour("c"), attracting("zone", "app: db"), 4, "its pod affinity on zone"},
           {"", attracting("zone", "app: db"), 0, "its pod affinity on zone"},
           {"", attracting("zone", "job-name: w"), 8, "its pod affinity on zone"},
           {"", spread(""), 9, "its topology spread over zone"},
           {"", spread(", minDomains: 3"), 2, "its topology spread over zone"},
       }) {
    CAPTURE(row.podSpec);
    const Scene scene = zonedNodes().add(row.others);
    if (row.most > 0) CHECK(scene.fit(job(row.most, row.podSpec))["fits"] == true);
    const Json answer = scene.fit(job(row.most + 1, row.podSpec));
    CHECK(shortagesOf(answer) == Has{"room for " + std::to_string(row.most) + " of"});
    CHECK(shortagesOf(answer) == Has{row.rule});
    CHECK(doubtsOf(answer) == "");
  }
}

TEST_CASE("pods' rules hold between roles, and between the gangs of one input") {
  const auto roles = [](int workers, const std::string& podSpec) {
    const std::string manifest =
        application({"name: x, replicas: 1", "name: z, replicas: " + std::to_string(workers)});
    Json object = yaml(manifest);
    for (Json& role : object["spec"]["roles"])
      role["template"]["spec"].merge_patch(yaml("{" + podSpec + "}"));
    return object.dump();
  };
  const std::string apart = repelling("host", "gangline.dev/gang: w");
  CHECK(zonedNodes().fit(roles(2, apart))["fits"] == true);
  CHECK(shortagesOf(zonedNodes().fit(roles(3, apart))) == Has{"there is no placement that satisfies"});
  CHECK(doubtsOf(zonedNodes().fit(roles(3, apart))) == "");

  const std::string together = attracting("zone", "gangline.dev/gang: w");
  CHECK(zonedNodes().fit(roles(7, together))["fits"] == true);
  CHECK(zonedNodes().fit(roles(8, together))["fits"] == false);

  const std::string port = listening("hostPort: 80");
  CHECK(linesAt(zonedNodes().fit(job(2, port) + job(2, port, "next")), "/gangs/1/minimum/shortages") ==
        Has{"room for 1 of 2, because of host port 80"});
}

TEST_CASE("fit cannot tell where there is no sign of YuniKorn") {
  const Json answer = threeNodes().add(pod("p", "a", "cpu: 1")).fit(job(1), under("yunikorn"));
  CHECK(answer["fits"].is_null());
  CHECK(doubtsOf(answer) == Has{"there is no sign of the scheduler yunikorn"});
  for (const char* sign : {"metadata: {labels: {app: yunikorn}}", "spec: {schedulerName: yunikorn}"}) {
    CHECK(threeNodes().add(pod("p", "a", "cpu: 1", sign)).fit(job(1), under("yunikorn"))["fits"] == true);
  }
}

TEST_CASE("a gang for which Kueue would preempt starts by preempting") {
  // Two Jobs of 3 CPU fill both the queue and the nodes.
  const auto full = [](const std::string& preemption) {
    Scene scene = threeNodes().add(
        kueue("LocalQueue", "team", "spec: {clusterQueue: all}") + kueue("ResourceFlavor", "f", "spec: {}") +
        kueue("WorkloadPriorityClass", "middle", "value: 15") +
        kueue("WorkloadPriorityClass", "high", "value: 99") +
        kueue("ClusterQueue", "all",
              "spec: {namespaceSelector: {}, preemption: {withinClusterQueue: " + preemption +
                  "}, resourceGroups: [{flavors: [{name: f, resources: [{name: cpu, nominalQuota: 6}]}]}]}, "
                  "status: {flavorsReservation: [{name: f, resources: [{name: cpu, total: '6'}]}]}"));
    for (const std::string priority : {"20", "10"}) {
      const std::string owner = "ownerReferences: [{kind: Job, name: p" + priority + ", controller: true}]";
      const std::string head = "job-p" + priority + ", namespace: other, ";
      scene.add(kueue("Workload", head + owner,
                      "spec: {priority: " + priority +
                          "}, status: {conditions: [{type: QuotaReserved, status: 'True'}], "
                          "admission: {clusterQueue: all, podSetAssignments: [{flavors: {cpu: f}, "
                          "resourceUsage: {cpu: '3'}}]}}"));
      for (const std::string name : {"a", "b", "c"})
        scene.add(pod(name + priority, name, "cpu: 1", "metadata: {" + owner + "}"));
    }
    return scene;
  };
  const auto flags = [](const char* priorityClass) {
    return under("kueue") + Words{"--priority-class", priorityClass};
  };
  const Scene scene = full("LowerPriority");
  CHECK(linesAt(scene.fit(job(3), flags("high")), "/gangs/0/minimum/preempts") == "other/p10");
  CHECK(linesAt(scene.fit(job(4), flags("high")), "/gangs/0/minimum/preempts") == "other/p10 | other/p20");
  const Outcome outcome = scene.attempt(Words{"fit"} + flags("middle"), job(3));
  CHECK(outcome.out == Has{"3 pods: starts by preempting"});
  CHECK(outcome.status == 0);
  for (const Json& answer : {scene.fit(job(4), flags("middle")), full("Never").fit(job(3), flags("high"))}) {
    CHECK(answer["fits"] == false);
    CHECK(doubtsOf(answer) == "");
  }
  CHECK(doubtsOf(full("LowerPriority").remove("Workload").fit(job(3), flags("high"))) == Has{"may preempt"});
}

TEST_CASE("two jobs that each fit are shown to deadlock, unless their scheduler has them take turns") {
  const std::string both = job(4, "", "first") + job(4, "", "second");
  for (const auto& [flags, outcome] : {std::pair{Words{"--scheduler", "none"}, "and deadlock"},
                                       {under("volcano"), "one would wait for the other to end"},
                                       {under("kueue"), "and deadlock"}}) {
    const Json answer = threeNodes().fit(both, flags);
    CHECK(answer["gangs"][0]["minimum"]["fits"] == true);
    CHECK(linesAt(answer, "/gangs/1/minimum/shortages") ==
          Has{"room for 2 of 4; 2 CPU are free, and a pod needs 1; Job/first pods hold 4 CPU"});
    CHECK(linesAt(answer, "/gangs/1/remarks") == Has{outcome});
  }
}

TEST_CASE("a ResourceQuota limits requests, limits and pods") {
  const std::string manifest =
      replaced(job(4), "requests: {cpu: 1}", "requests: {cpu: 500m}, limits: {cpu: 1}");
  for (const Words& row : std::vector<Words>{
           {"spec: {hard: {pods: '4', cpu: '2', limits.cpu: '4', memory: '0'}}", ""},
           {"spec: {hard: {pods: '0'}, scopes: [BestEffort]}", ""},
           {"spec: {hard: {count/pods: '3'}}",
            "the gang needs 4 count/pods, and the ResourceQuota q allows 3"},
           {"spec: {hard: {requests.cpu: 1999m}}",
            "the gang needs 2 requests.cpu, and the ResourceQuota q allows 1999m"},
           {"spec: {hard: {limits.cpu: '3'}}",
            "the gang needs 4 limits.cpu, and the ResourceQuota q allows 3"},
           {"spec: {hard: {cpu: '3'}}, status: {used: {cpu: 1001m}}",
            "the gang needs 2 cpu, and the ResourceQuota q has 1999m left"},
       }) {
    CHECK(shortagesOf(threeNodes().add(resourceQuota(row[0])).fit(manifest)) == row[1]);
  }
  CHECK(linesAt(threeNodes().add(resourceQuota("spec: {hard: {limits.cpu: 9}}")).fit(job(1)),
                "/gangs/0/remarks") == Has{"refuses pods that state no limits.cpu"});
  const Scene tight = threeNodes().add(resourceQuota("spec: {hard: {pods: '5'}}"));
  CHECK(linesAt(tight.fit(job(3, "", "x") + job(3, "", "z")), "/gangs/1/minimum/shortages") ==
        Has{"has 2 left"});
  CHECK(linesAt(tight.fit(job(3), under("yunikorn")), "/gangs/0/remarks") ==
        Has{"not as a gang: with its placeholders"});
}

TEST_CASE("Volcano's queue counts what it has promised to groups without pods") {
  const auto group = [](const std::string& phase, const std::string& queue = "team") {
    return volcano("PodGroup", "metadata: {name: g, namespace: x}, spec: {minResources: {cpu: '4'}, queue: " +
                                   queue + "}, status: {phase: " + phase + "}");
  };
  const auto queue = [](const std::string& fields) {
    return volcano("Queue", "metadata: {name: team}, " + fields);
  };
  for (const Words& row : std::vector<Words>{
           {queue("spec: {capability: {cpu: 5}}, status: {state: Open, allocated: {cpu: '1'}}"), ""},
           {queue("spec: {capability: {cpu: 5}}, status: {allocated: {cpu: '2'}}"),
            "the gang needs 4 cpu, and the Queue team has 3 left"},
           {queue("spec: {capability: {cpu: '0'}}"), ""},
           {queue("spec: {}") + group("Inqueue"),
            "the gang needs 4 cpu, and the Queue team has 2 left; 4 is promised to gangs whose pods have no "
            "nodes yet"},
           {queue("spec: {}") + group("Pending"), ""},
           {queue("spec: {}") +
                replaced(group("Running, running: 1, succeeded: 3"), "queue:", "minMember: 4, queue:"),
            ""},
           {queue("spec: {}") + group("Inqueue", "other"), ""},
           {queue("status: {state: Closed}"),
            "volcano: the Queue team is Closed; have it opened, or choose another with --queue"},
       }) {
    CHECK(shortagesOf(threeNodes().add(row[0]).fit(job(4), under("volcano"))) == row[1]);
  }
  CHECK(shortagesOf(
            threeNodes().add(volcano("Queue", "metadata: {name: other}")).fit(job(4), under("volcano"))) ==
        Has{"there is no Queue team"});
  CHECK(unevaluatedOf(threeNodes().fit(job(4), under("volcano"))) == Has{"the Queue team"});
}

TEST_CASE("Kueue's flavors are tried in order, and steer the pods to their nodes") {
  Scene scene = kueueWithTwoFlavors();
  CHECK(at(scene.fit(job(1), under("kueue")), "/gangs/0/minimum/placement/0/node") == "a");
  CHECK(at(scene.fit(job(2), under("kueue")), "/gangs/0/minimum/placement/0/node") == "c");
  // Quota is not room.
  CHECK(shortagesOf(scene.fit(job(3), under("kueue"))) == Has{"room for 2 of 3"});
  CHECK(shortagesOf(scene.fit(job(4), under("kueue"))) ==
        Has{"the ClusterQueue all, flavor spot has 1 left | the gang needs 4 cpu, and the ClusterQueue all, "
            "flavor steady allows 3"});

  const Json uncovered =
      scene.add(node("a", "cpu: 8, memory: 8Gi")).fit(sized(job(1), "cpu: 1, memory: 1Gi"), under("kueue"));
  CHECK(shortagesOf(uncovered) == "the gang needs 1Gi memory, and the ClusterQueue all allows 0");
  scene.change("ClusterQueue", "{spec: {cohortName: lab}}");
  CHECK(doubtsOf(scene.fit(job(4), under("kueue"))) == "the queue may borrow from its cohort lab");
}

TEST_CASE("Kueue chooses a flavor without looking at the nodes") {
  const auto withSpot = [](const std::string& spec) {
    return kueueWithTwoFlavors().change("ResourceFlavor", "{spec: {" + spec + "}}");
  };
  const Scene tainted = withSpot("nodeTaints: [{key: spot, effect: NoSchedule}]");
  CHECK(at(tainted.fit(job(1), under("kueue")), "/gangs/0/minimum/placement/0/node") == "c");
  CHECK(shortagesOf(tainted.fit(job(1, "nodeSelector: {pool: other}"), under("kueue"))) ==
        Has{"rule out the ClusterQueue all, flavor spot and the"});
  CHECK(shortagesOf(withSpot("nodeLabels: {pool: empty}").fit(job(1), under("kueue"))) ==
        Has{"3 nodes are outside its nodeSelector"});
  // By borrowing, it might have the first flavor after all.
  const Scene borrowing = kueueWithTwoFlavors().change("ClusterQueue", "{spec: {cohortName: lab}}");
  CHECK(doubtsOf(borrowing.fit(job(3), under("kueue"))) == Has{"may borrow"});
  CHECK(shortagesOf(kueueWithTwoFlavors()
                        .change("ClusterQueue", "{spec: {namespaceSelector: null}}")
                        .fit(job(1), under("kueue"))) == Has{"admits nothing"});
}

TEST_CASE("gangs that cannot deadlock are not said to") {
  const auto ordered = [](const std::string& name) {
    return std::string(Manifest{.kind = "StatefulSet", .spec = "replicas: 4", .name = name});
  };
  const Scene scene = threeNodes().add(volcano("Queue", "metadata: {name: team}"));
  CHECK(linesAt(scene.fit(ordered("x") + ordered("z"), under("volcano")), "/gangs/1/remarks") ==
        Has{"one would wait"});
  CHECK(linesAt(scene.fit(job(6) + job(1, "", "z")), "/gangs/1/remarks") == Has{"one would wait"});
}

TEST_CASE("Kueue wants quota for a StatefulSet's spare pods, and not for a Job's") {
  const std::string minimum = "annotations: {gangline.dev/min-available: '1'}";
  const Scene scene = kueueWithTwoFlavors();
  CHECK(scene.fit(Manifest{.spec = "parallelism: 4", .metadata = minimum}, under("kueue"))["fits"] == true);
  CHECK(shortagesOf(scene.fit(Manifest{"StatefulSet", "replicas: 4", minimum}, under("kueue"))) ==
        Has{"the gang needs 4 cpu"});
}

TEST_CASE("KAI's limits are in millicores and megabytes, and a parent's count too") {
  const auto queue = [](const std::string& name, const std::string& cpu, const std::string& more) {
    return "---\n{apiVersion: scheduling.run.ai/v2, kind: Queue, metadata: {name: " + name + "}, spec: {" +
           more + "resources: {memory: {limit: 4000}, gpu: {limit: -1}, cpu: {limit: " + cpu +
           "}}}, status: {allocated: {cpu: 500m}}}\n";
  };
  const Scene scene = Scene().add(node("a", "cpu: 9, memory: 9G") +
                                  queue("team", "-1", "parentQueue: lab, ") + queue("lab", "4500", ""));
  CHECK(shortagesOf(scene.fit(sized(job(4), "cpu: 1, memory: 1G"), under("kai"))) == "");
  CHECK(shortagesOf(scene.fit(sized(job(4), "cpu: 1001m"), under("kai"))) ==
        "the gang needs 4004m cpu, and the Queue lab has 4 left");
  CHECK(shortagesOf(scene.fit(sized(job(4), "memory: 1Gi"), under("kai"))) ==
        Has{"the Queue team allows 4G"});
}

TEST_CASE("a snapshot may be any form that kubectl or the API server prints") {
  const std::string bare =
      R"({"metadata": {"name": "a"}, "status": {"allocatable": {"cpu": "3", "pods": "9"}}})";
  const std::string typed = replaced(bare, R"("status")", R"("apiVersion": "v1", "kind": "Node", "status")");
  const TempDir dir;
  const Words command = {"fit", "--scheduler", "none", "-f", dir.write("job", job(3)), "--snapshot", "-"};
  for (const std::string& text :
       {join({typed, typed}, "\n"), R"({"items": [)" + bare + R"(], "kind": "NodeList", "apiVersion": "v1"})",
        "apiVersion: v1\nkind: List\nitems:\n- " + typed}) {
    const Outcome outcome = gangline(command, text);
    CHECK(outcome.out == Has{"main: 3 on a"});
    CHECK(outcome.err == "warning: the snapshot has no pods, so the nodes count as empty\n");
  }
  for (const Words& row :
       std::vector<Words>{{"", "the snapshot has no nodes"},
                          {R"({"items": [)" + typed + ",", "<stdin>: after 1 items: not valid JSON"},
                          {R"({"kind": "List", "items": [7]})", "has no kind or no name"},
                          {pod("p", "a", "cpu: 1", "kind: pod"), "p has containers, but its kind is"},
                          {R"({"items": )" + std::string(999, '['), "nested more than 200 levels"}}) {
    const Outcome outcome = gangline(command, row[0]);
    CHECK(outcome.status == 2);
    CHECK(outcome.err == Has{row[1]});
  }
  CHECK(gangline({"fit", "--snapshot", "-"}).err == Has{"cannot both come from standard input"});
  CHECK(gangline({"fit", "--snapshot", dir.path()}, job(1)).err == Has{"cannot be read: Is a directory"});
}

TEST_CASE("fit prints a cluster's text as text") {
  const std::string evil = R"("\e[2J\x9b")";
  const Scene scene =
      Scene().add(node(evil, "cpu: 1") + node("b", "cpu: 1", "spec: {taints: [{key: " + evil + "}]}") +
                  pod("p", "b", "cpu: 1", "spec: {schedulerName: " + evil + "}"));
  for (const char* format : {"text", "json"}) {
    const std::string text =
        scene.attempt({"fit", "--scheduler", "none", "-o", format}, job(1) + job(1, "", "x")).out;
    CHECK(text == Has{R"(\u001b[2J\u009b)"});
    CHECK(text.find_first_of("\x1b\x9b") == npos);
  }
}

}  // namespace gangline::test
