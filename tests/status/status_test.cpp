// `gangline status` on snapshots. The schedulers' objects and messages are shaped as real ones write them.

#include "manifest/text.hpp"
#include "status/scene.hpp"

namespace gangline::test {
namespace {

constexpr const char* bound = "{spec: {nodeName: a}}";
constexpr const char* running = "{spec: {nodeName: a}, status: {phase: Running}}";
constexpr const char* kueueGate = "{spec: {schedulingGates: [{name: kueue.x-k8s.io/admission}]}}";

std::string refused(const std::string& message, const std::string& reason = "Unschedulable") {
  return "{status: {conditions: [{type: PodScheduled, status: 'False', reason: " + reason + ", message: \"" +
         message + "\"}]}}";
}

std::string stranger(const std::string& apiVersion, const std::string& kind) {
  return "---\n{apiVersion: " + apiVersion + ", kind: " + kind +
         ", metadata: {name: other, namespace: ml}}\n";
}

/// A Job of four pods that has none yet, on a cluster of which all is seen.
Scene submitted(const std::string& scheduler,
                const std::string& manifest = Manifest{.spec = "parallelism: 4"}) {
  Scene scene;
  scene.addRendered(manifest, under(scheduler))
      .add(node("a", "cpu: 6") + pod("bystander", "", "cpu: 1"))
      .addEvent("Pod", "other", "reason: Other");
  if (scheduler == "volcano") {
    scene.add(
        "{apiVersion: scheduling.volcano.sh/v1beta1, kind: Queue, metadata: {name: team}, status: {state: "
        "Open}}\n" +
        stranger("scheduling.volcano.sh/v1beta1", "PodGroup"));
  } else if (scheduler == "kueue") {
    scene.add(
        "{apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: team, namespace: ml}}\n" +
        stranger("kueue.x-k8s.io/v1beta2", "Workload"));
  }
  return scene;
}

void checkStatus(const Scene& scene, const std::string& gist, const std::string& words = "") {
  const Json status = scene.status();
  CHECK(gistOf(status) == gist);
  CHECK(status["wait"].dump() + status["flaws"].dump() == Has{words});
  if (!status["wait"].is_null() && gist != Has{"other"}) CHECK(at(status, "/wait/remedy") != "");
}

/// Volcano has these whatever is wrong, and keeps them once nothing is.
std::string volcanoPhase(const std::string& phase) {
  return "{status: {phase: " + phase +
         ", conditions: [{type: Unschedulable, status: 'True', reason: NotEnoughResources}, {type: "
         "Scheduled, status: 'True'}]}}";
}

std::string volcanoRefusal() { return refused("pod group is not ready, 4 Pending, 4 minAvailable"); }

/// Kueue suspends the Job until its Workload is admitted.
Scene queued(const std::string& conditions, const std::string& more = "{}", bool isSuspended = true) {
  Scene scene = submitted("kueue").remove("Workload");
  scene.add(
      "{apiVersion: kueue.x-k8s.io/v1beta2, kind: Workload, metadata: {name: job-w-1a2b3, namespace: ml, "
      "labels: "
      "{kueue.x-k8s.io/job-uid: Job-uid}}, spec: {queueName: team}, status: {conditions: [" +
      conditions + "]}}");
  if (isSuspended) scene.change("Job", "{spec: {suspend: true}}");
  return scene.change("Workload", more);
}

std::string noQuota(const std::string& reason, const std::string& message) {
  return "{type: QuotaReserved, status: 'False', reason: " + reason + ", message: \"" + message + "\"}";
}

Scene admitted(const std::string& cpu = "4") {
  return queued(
      "{type: QuotaReserved, status: 'True'}, {type: Admitted, status: 'True'}",
      "{status: {admission: {podSetAssignments: [{count: 4, resourceUsage: {cpu: '" + cpu + "'}}]}}}", false);
}

Scene& addPlaceholders(Scene& scene, int count, const std::string& more) {
  for (; count > 0; --count) {
    scene.add(pod("tg-" + std::to_string(scene.objects.size()), "", "cpu: 1",
                  "metadata: {namespace: ml, labels: {yunikorn.apache.org/app-id: " + scene.group() +
                      "}, annotations: {internal.yunikorn.apache.org/placeholder: 'true', "
                      "yunikorn.apache.org/task-group-name: main}}"));
    scene.objects.back().merge_patch(yaml(more));
  }
  return scene;
}

std::string failedFor(const std::string& reason) {
  return "{status: {phase: Failed, reason: " + reason + "}}";
}

Scene rejected(const std::string& why) {
  return submitted("yunikorn")
      .addPods(4, failedFor("ApplicationRejected"))
      .addEvent(
          "Pod", "w-1",
          "type: Warning, reason: ApplicationFailed, message: \"Application w scheduling failed, reason: " +
              why + "\"");
}

}  // namespace

TEST_CASE("status tells a gang's state from its pods") {
  const auto scene = [] { return submitted("volcano").change("PodGroup", volcanoPhase("Running")); };
  const std::string done = "{spec: {nodeName: a}, status: {phase: Succeeded}}";
  checkStatus(scene().addPods(4, running), "running 4/4");
  checkStatus(scene().addPods(3, running).addPods(1, bound), "starting 4/4");
  checkStatus(scene().addPods(3, done).addPods(1, running), "running 1/1");
  checkStatus(scene().addPods(1, "{spec: {nodeName: a}, status: {phase: Failed}}").addPods(4, running),
              "running 4/4");
  checkStatus(scene().addPods(4, done).addPods(3, running).addPods(1, volcanoRefusal()),
              "partial 3/4 no-room");
  checkStatus(
      scene().addPods(4, done).change("Job", "{status: {conditions: [{type: Complete, status: 'True'}]}}"),
      "ended 0/4");
  const std::string leaving = "{metadata: {deletionTimestamp: now}, spec: {nodeName: a}}";
  checkStatus(scene().addPods(3, done).addPods(1, leaving).remove("Job"), "terminating 0/1");
  checkStatus(
      scene().addPods(4, leaving).change("Job", "{status: {conditions: [{type: Failed, status: 'True'}]}}"),
      "terminating 0/4");
  checkStatus(scene().change("Job", "{spec: {suspend: true}}"), "suspended 0/4 suspended");
  checkStatus(scene().change("Job", "{spec: {parallelism: 0}}"), "idle 0/0");
  checkStatus(scene().remove("Job").add(stranger("batch/v1", "Job")), "waiting 0/4 too-few-pods",
              "there is only its group");
  checkStatus(scene().remove("Job"), "unknown 0/4");
  checkStatus(scene().remove("Pod"), "unknown 0/4");
  checkStatus(scene().addPods(1, running).change("Job", "{spec: {completions: 4}, status: {succeeded: 3}}"),
              "running 1/1");
  checkStatus(scene().addPods(4, done).change("Job", "{spec: {completions: 9}}"), "waiting 0/4 too-few-pods");
}

TEST_CASE("under Volcano, each reason for a wait") {
  const auto scene = [](const std::string& phase) {
    return submitted("volcano").change("PodGroup", volcanoPhase(phase));
  };
  const auto held = [&](const std::string& message) {
    Scene pending = scene("Pending").addPods(4, volcanoRefusal());
    return pending.addEvent("PodGroup", pending.group(),
                            "type: Normal, reason: Unschedulable, message: " + message);
  };
  const std::string lost = "{metadata: {name: lost, labels: null}}";
  checkStatus(submitted("volcano").addPods(4).change("Queue", lost), "waiting 0/4 queue-missing",
              "no Queue team");
  checkStatus(scene("Pending").addPods(4).change("Queue", "{status: {state: Closed}}"),
              "waiting 0/4 queue-closed");
  checkStatus(held("queue resource quota insufficient").change("Queue", "{spec: {capability: {cpu: 2}}}"),
              "waiting 0/4 over-quota");
  checkStatus(held("queue resource quota insufficient"), "waiting 0/4 no-room");
  const std::string ofCpu = "'queue resource quota insufficient: insufficient cpu'";
  checkStatus(held(ofCpu).change("Queue", "{spec: {capability: {cpu: 2}}}"), "waiting 0/4 over-quota");
  checkStatus(held(ofCpu).change("Queue", "{spec: {capability: {example.org/gpu: 2}}}"),
              "waiting 0/4 no-room");
  checkStatus(held(ofCpu).remove("Queue"), "waiting 0/4 over-quota");
  checkStatus(scene("Inqueue")
                  .addPods(1, refused("can possibly be assigned", "Schedulable"))
                  .addPods(3, refused("Insufficient cpu")),
              "waiting 0/4 no-room", "Insufficient cpu");
  checkStatus(held("resource in cluster is overused"), "waiting 0/4 no-room", "overused");
  checkStatus(held("queue resource quota insufficient").change("PodGroup", volcanoPhase("Inqueue")),
              "waiting 0/4 no-room", "pod group is not ready");
  checkStatus(scene("Inqueue").addPods(3, volcanoRefusal()), "waiting 0/4 too-few-pods", "3 of the 4");
  checkStatus(scene("Inqueue").addPods(2, volcanoRefusal()).change("Job", "{spec: {parallelism: 2}}"),
              "waiting 0/2 too-few-pods", "waits for 4");
  checkStatus(submitted("volcano").addPods(4).change("PodGroup", lost), "waiting 0/4 group-missing");
  checkStatus(scene("Inqueue").addPods(4, "{spec: {schedulingGates: [{name: example.org/hold}]}}"),
              "waiting 0/4 gated", "example.org/hold");
  checkStatus(submitted("volcano").addPods(4), "waiting 0/4 unseen", R"(\"volcano\" is running)");
}

TEST_CASE("under Kueue, each reason for a wait") {
  const std::string full =
      "couldn't assign flavors to pod set main: insufficient unused quota for cpu in flavor default, 2 more "
      "needed";
  const std::string inactive =
      "{status: {conditions: [{type: Active, status: 'False', reason: ClusterQueueIsInactive}]}}";
  checkStatus(queued(noQuota("Misconfigured", "LocalQueue team doesn't exist"))
                  .change("LocalQueue", "{metadata: {name: lost}}"),
              "waiting 0/4 queue-missing");
  checkStatus(queued(noQuota("Inadmissible", "LocalQueue team doesn't exist")).remove("LocalQueue"),
              "waiting 0/4 queue-missing");
  checkStatus(queued(noQuota("Suspended", "ClusterQueue all is inactive")).change("LocalQueue", inactive),
              "waiting 0/4 queue-closed");
  checkStatus(queued("").change("LocalQueue", "{spec: {stopPolicy: Hold}}"), "waiting 0/4 queue-closed");
  checkStatus(queued(noQuota("WaitingForQuota", full)), "waiting 0/4 over-quota", "2 more needed");
  checkStatus(queued(noQuota("Pending", full)), "waiting 0/4 over-quota");
  checkStatus(queued(noQuota("TopologyPlacementFailed", "topology allows to fit only 2 out of 4 pod(s)")),
              "waiting 0/4 no-room");
  checkStatus(queued("{type: QuotaReserved, status: 'True'}"), "waiting 0/4 gated", "admission checks");
  checkStatus(queued(noQuota("Pending", "x") + ", {type: Evicted, status: 'True', reason: PodsReadyTimeout}"),
              "waiting 0/4 timed-out");
  checkStatus(queued("", "{spec: {active: false}}"), "suspended 0/4 suspended");
  checkStatus(queued(""), "waiting 0/4 unseen");
  checkStatus(submitted("kueue").change("Job", "{spec: {suspend: true}}"), "waiting 0/4 unseen",
              "no Workload");
  checkStatus(queued("").remove("Workload"), "waiting 0/4 unknown", "keeps it suspended");
  // Quota is not room.
  checkStatus(
      admitted().addPods(2, running).addPods(2, refused("0/3 nodes are available: 3 Insufficient cpu.")),
      "partial 2/4 no-room bound-in-part", "Insufficient cpu");
  checkStatus(admitted().addPods(4, running), "running 4/4");

  const auto podGroup = [](int pods) {
    Scene scene = submitted("kueue", application({"name: r, replicas: 4"}));
    int left = pods;
    std::erase_if(scene.objects, [&](const Json& object) { return object["kind"] == "Pod" && left-- <= 0; });
    for (Json& object : scene.objects) object.merge_patch(yaml(object["kind"] == "Pod" ? kueueGate : "{}"));
    return scene;
  };
  checkStatus(
      podGroup(3).addEvent(
          "Pod", "w-r-0", "reason: ErrWorkloadCompose, message: group has fewer runnable pods than expected"),
      "waiting 0/4 too-few-pods");
  checkStatus(
      podGroup(4).addEvent("Pod", "w-r-0",
                           "reason: ErrWorkloadCompose, message: pod group can't include more than 18 roles"),
      "waiting 0/4 group-missing", "18 roles");
  checkStatus(podGroup(4), "waiting 0/4 unseen");
}

TEST_CASE("under YuniKorn, each reason for a wait") {
  const auto reserving = [](const std::string& waiting) {
    Scene scene = submitted("yunikorn").addPods(4);
    return addPlaceholders(addPlaceholders(scene, 2, bound), 2, waiting);
  };
  const auto told = [](Scene scene, const Words& messages) {
    const std::string name = at(scene.objects[scene.objects.size() - 1], "/metadata/name");
    for (const auto& message : messages) {
      scene.addEvent("Pod", name, "reason: Informational, message: \"" + message + "\"");
    }
    return scene;
  };
  const std::string noRoom = refused("request is waiting for cluster resources become available");
  const std::string over =
      "Request 'x' does not fit in queue 'root.team' (requested map[vcore:1000], available map[vcore:0])";
  checkStatus(rejected("application rejected: failed to place application w: no placement rule matched"),
              "waiting 0/4 queue-missing");
  checkStatus(
      rejected(
          "queue root.team cannot fit application w: task group request larger than max queue allocation"),
      "waiting 0/4 over-quota");
  checkStatus(
      rejected("queue root.team cannot run application w with task group request: unsupported sort type"),
      "waiting 0/4 other", "sort type");
  checkStatus(reserving(noRoom), "waiting 0/4 no-room", "2 of its 4 placeholders have nodes");
  checkStatus(reserving(refused("request is skipped from scheduling because the queue quota has been exceed",
                                "SchedulingSkipped")),
              "waiting 0/4 over-quota");
  checkStatus(told(reserving(noRoom), {over}), "waiting 0/4 over-quota", "root.team");
  checkStatus(told(reserving(noRoom), {over, "Request 'x' has become schedulable in queue 'root.team'"}),
              "waiting 0/4 no-room");
  checkStatus(submitted("yunikorn").addPods(4, failedFor("ResourceReservationTimeout")).addPods(4),
              "waiting 0/4 timed-out");
  checkStatus(submitted("yunikorn")
                  .addPods(4, failedFor("ResourceReservationTimeout"))
                  .change("Job", "{status: {conditions: [{type: Failed, status: 'True'}]}}"),
              "ended 0/4 timed-out");
  // It waits for room, and not for pods.
  checkStatus(submitted("yunikorn").addPods(1, running), "partial 1/4 too-few-pods bound-in-part");
  checkStatus(submitted("yunikorn").addPods(4, "{spec: {schedulingGates: [{name: g}]}}"),
              "waiting 0/4 gated");
  checkStatus(submitted("yunikorn").addPods(4), "waiting 0/4 unseen");
}

TEST_CASE("under KAI, Coscheduling and kube-batch, the group is read too") {
  const std::string over =
      "{status: {schedulingConditions: [{reasons: [{reason: OverLimit, message: team has reached its "
      "limit}]}]}}";
  checkStatus(submitted("kai").addPods(4).change("PodGroup", over), "waiting 0/4 over-quota",
              "reached its limit");
  checkStatus(submitted("kai").addPods(4).add(stranger("scheduling.run.ai/v2", "Queue")),
              "waiting 0/4 queue-missing");
  checkStatus(
      submitted("kube-batch").addPods(4).add(stranger("scheduling.incubator.k8s.io/v1alpha1", "Queue")),
      "waiting 0/4 queue-missing");
  checkStatus(
      submitted("coscheduling").addPods(4).change("PodGroup", "{metadata: {name: lost, labels: null}}"),
      "waiting 0/4 group-missing");
}

TEST_CASE("a controller's refusal is the reason for its missing pods") {
  const auto refusedFor = [](const std::string& kind, const std::string& message) {
    return submitted("volcano", Manifest{"Deployment", "replicas: 4"})
        .add(
            "{apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: w, namespace: ml, uid: r, "
            "ownerReferences: [{uid: Deployment-uid, controller: true}]}}")
        .addEvent(kind, "w", "reason: FailedCreate, message: '" + message + "'");
  };
  checkStatus(refusedFor("ReplicaSet", "is forbidden: exceeded quota: q"), "waiting 0/4 over-quota",
              "exceeded quota: q");
  checkStatus(refusedFor("ReplicaSet", "violates PodSecurity"), "waiting 0/4 too-few-pods",
              "violates PodSecurity");
  checkStatus(refusedFor("Job", "exceeded quota"), "waiting 0/4 too-few-pods");
}

TEST_CASE("status notices a gang that is not one") {
  const std::string larger =
      "{spec: {nodeName: a, containers: [{name: main, resources: {requests: {cpu: 1500m}}}]}}";
  const std::string usual = "{spec: {nodeName: a, schedulerName: default-scheduler}}";
  checkStatus(submitted("volcano").addPods(3, running).addPods(1, volcanoRefusal()),
              "partial 3/4 no-room bound-in-part");
  checkStatus(submitted("kueue").addPods(4, running), "running 4/4 unqueued", "no Workload");
  checkStatus(submitted("volcano").addPods(4, "{metadata: {annotations: null}, spec: {nodeName: a}}"),
              "starting 4/4 unqueued");
  checkStatus(submitted("volcano").addPods(3, bound).addPods(1, usual), "starting 4/4 other-scheduler",
              "w-4");
  checkStatus(submitted("yunikorn").addPods(4, usual), "starting 4/4 other-scheduler");
  checkStatus(submitted("volcano").addPods(4, larger), "starting 4/4 larger-than-reserved",
              "6 CPU, and 4 was reserved");
  checkStatus(submitted("yunikorn").addPods(4, larger), "starting 4/4 larger-than-reserved",
              "1.5 CPU, and 1 was reserved");
  checkStatus(admitted("1.5").addPods(4, bound), "starting 4/4 larger-than-reserved");
  checkStatus(submitted("volcano").addPods(6, running).change("Job", "{spec: {parallelism: 6}}"),
              "running 6/6 not-held");
  checkStatus(submitted("yunikorn")
                  .addPods(4, running)
                  .addEvent("Pod", "w-1",
                            "reason: GangScheduling, action: PlaceholderCreateFailed, message: no quota"),
              "running 4/4 not-held", "no quota");
}

TEST_CASE("a gang that is starting in order, or rolling, is not taken for broken") {
  const auto ordered = [] {
    return submitted("volcano", Manifest{"StatefulSet", "replicas: 4"}).addPods(1, running);
  };
  checkStatus(ordered(), "starting 1/4");
  checkStatus(ordered().addPods(1), "starting 1/4");
  checkStatus(ordered().addPods(1, volcanoRefusal()), "partial 1/4 no-room bound-in-part");
  checkStatus(ordered().addEvent("StatefulSet", "w", "reason: FailedCreate, message: exceeded quota"),
              "partial 1/4 over-quota bound-in-part");

  const auto service = [] { return submitted("volcano", Manifest{"Deployment", "replicas: 4"}); };
  checkStatus(
      service().addPods(3, running).addPods(1, "{metadata: {deletionTimestamp: now}, spec: {nodeName: a}}"),
      "starting 4/4");
  checkStatus(service().addPods(3, running).addPods(1), "partial 3/4 unseen");
  checkStatus(
      service()
          .addPods(3, "{spec: {nodeName: a, containers: [{name: old, resources: {requests: {cpu: 2}}}]}}")
          .addPods(1, bound),
      "starting 4/4");
  CHECK(at(service().addPods(4, running).remove("Deployment").status(), "/kind") == "Deployment");
}

TEST_CASE("under Kueue a Deployment is admitted pod by pod, and status says so") {
  checkStatus(submitted("kueue", Manifest{"Deployment", "replicas: 4"})
                  .addPods(4, running)
                  .change("Workload",
                          "{metadata: {labels: {kueue.x-k8s.io/job-uid: w-4-uid}}, status: {admission: "
                          "{podSetAssignments: "
                          "[{count: 1, resourceUsage: {cpu: 1}}]}}}"),
              "running 4/4 not-held", "on its own");
}

TEST_CASE("one absurd workload hides no other") {
  CHECK(gistOf(submitted("volcano")
                   .addPods(4, running)
                   .add(Scene()
                            .addRendered(
                                Manifest{
                                    .spec = "parallelism: 4", .metadata = "labels: {odd: x}", .name = "huge"},
                                {"--scheduler", "kueue", "--queue", "q"})
                            .change("Job",
                                    "{spec: {template: {spec: {containers: [{name: c, resources: {requests: "
                                    "{memory: 4Ei}}}]}}}}")
                            .objects.front()
                            .dump())
                   .status({"-l", "odd"})) == "waiting 0/4 too-few-pods");
}

TEST_CASE("status NAME shows the roles, what is short, and bars") {
  const Scene scene = submitted("volcano")
                          .addPods(4, volcanoRefusal())
                          .add(pod("p", "a", "cpu: 3"))
                          .change("Queue", "{spec: {capability: {cpu: 8}}}")
                          .change("PodGroup", volcanoPhase("Inqueue"));
  const std::string text = scene.attempt({"status", "job/w"}).out;
  for (const char* line :
       {"Job/w in ml: waiting, 0 of 4 pods bound\n",
        "main: room for 3 of 4; 3 CPU are free, and a pod needs 1;\n", " default-scheduler pods hold 3 CPU\n",
        "what to do  wait for other pods to end, add nodes, or ask for less\n",
        "main  4       4       4        0      0        0          0       cpu 1\n",
        "1 node      cpu  [++++++++++++............]  3 of 6 free  # volcano 0  + others 3\n",
        "Queue team  cpu  [++++++++++++++++........]  2 of 6 free  + promised 4\n"}) {
    CHECK(text == Has{line});
  }
  CHECK(scene.attempt({"status"}).out ==
        "NAME   SCHEDULER  QUEUE  STATE    BOUND  AGE  REASON\nJob/w  volcano    team   waiting  0/4    -    "
        "no-room\n");
  Scene tooLarge = submitted("volcano").addPods(4).change("Queue", "{spec: {capability: {cpu: 3}}}");
  tooLarge.addEvent("PodGroup", scene.group(), "message: queue resource quota insufficient");
  CHECK(tooLarge.status({"w"})["remarks"] ==
        yaml("['the gang needs 4 cpu, and the Queue team allows 3 in all']"));
  CHECK(at(tooLarge.status({"w"}), "/wait/remedy") == "ask for less, or have the quota raised");
  const Outcome absent = scene.attempt({"status", "deployment/w"});
  CHECK(absent.status == 1);
  CHECK(absent.err == Has{"there is no gang Deployment/w in the namespace ml"});
  CHECK(scene.attempt({"status", "-l", "team=x"}).err == "no gangs in the namespace ml\n");
}

TEST_CASE("status does not advise waiting for room that the nodes do not have") {
  const auto onNodeOf = [](const std::string& cpu, int boundPods) {
    return submitted("volcano")
        .addPods(boundPods, bound)
        .addPods(4 - boundPods, volcanoRefusal())
        .add(pod("p", "a", "cpu: 1"))
        .change("Node", "{status: {allocatable: {cpu: " + cpu + "}}}")
        .change("PodGroup", volcanoPhase("Inqueue"))
        .status({"w"});
  };
  for (const int boundPods : {0, 2}) {
    CAPTURE(boundPods);
    CHECK(at(onNodeOf("4", boundPods), "/wait/remedy") == Has{"wait for other pods to end"});
    const Json hopeless = onNodeOf("3", boundPods);
    CHECK(at(hopeless, "/wait/remedy") == "add nodes, or ask for less");
    CHECK(hopeless["remarks"].dump() == Has{"it would not fit even if the nodes were empty"});
  }
}

TEST_CASE("status takes the manifests for the names, and has a wide table") {
  const Scene scene = submitted("volcano").addPods(4, refused("Insufficient cpu"));
  const std::string job = "---\n{apiVersion: batch/v1, kind: Job, metadata: {name: w}}\n";
  const std::string service = "---\n{apiVersion: v1, kind: Service, metadata: {name: s}}\n";
  const Outcome described = scene.attempt({"status", "-f", "-"}, service + job);
  CHECK(described.out == Has{"Job/w in ml: waiting, 0 of 4 pods bound\n"});
  CHECK(described.err == "");

  const Outcome spread = scene.attempt({"status", "-f", "-", "-o", "wide"},
                                       job + replaced(job, "name: w", "name: w, namespace: other"));
  CHECK(spread.out.starts_with("NAMESPACE  NAME   SCHEDULER  QUEUE  STATE    BOUND  AGE  REASON   GROUP "));
  CHECK(spread.out == Has{"no-room  " + scene.group() + "  the scheduler says: Insufficient cpu\n"});
  CHECK(spread.err == Has{"there is no gang Job/w in the namespace other;"});
  CHECK(spread.status == 1);

  CHECK(scene.attempt({"status", "-f", "-"}, service).err == Has{"the input has no workload"});
  CHECK(scene.attempt({"status", "w", "-f", "-"}, job).err == Has{"either NAME or -f FILE"});
}

TEST_CASE("pods that were made a gang as they were admitted are one, with no workload in sight") {
  checkStatus(submitted("volcano").addPods(3, volcanoRefusal()).remove("Job"), "waiting 0/4 too-few-pods");
  checkStatus(submitted("yunikorn").addPods(4, running).remove("Job"), "running 4/4");
}

TEST_CASE("status does not blame a scheduler for what it could not see") {
  const Json blind = submitted("volcano").addPods(4).remove("Event").remove("PodGroup").status();
  CHECK(gistOf(blind) == "waiting 0/4 unknown");
  CHECK(blind["unseen"] == yaml("[Event, PodGroup]"));

  Scene foreign = submitted("volcano").addPods(4, running);
  foreign.change("Job",
                 R"({metadata: {annotations: {gangline.dev/applied: '{"v":1,"scheduler":"mine","group":")" +
                     foreign.group() + "\"}'}}}");
  const Outcome outcome = foreign.attempt({"status"});
  CHECK(outcome.out == Has{"Job/w  mine       -      running  4/4"});
  CHECK(outcome.err == Has{"warning: there is no plugin"});
}

TEST_CASE("status prints a cluster's text as text") {
  const Scene scene = submitted("volcano")
                          .addPods(4, refused(R"(\e]0;x\a\r\n\x9b)"))
                          .change("PodGroup", R"({spec: {queue: "\e[2J"}})")
                          .remove("Queue");
  for (const Words& flags : {Words{}, {"w"}, {"-o", "json"}}) {
    const std::string text = scene.attempt(Words{"status"} + flags).out;
    CHECK(text == Has{R"(\u001b[2J)"});
    CHECK(text.find_first_of("\x1b\x9b\a\r") == npos);
  }
}

}  // namespace gangline::test
