// `gangline status` on snapshots. The schedulers' objects and messages are shaped as real ones write them.

#include "manifest/text.hpp"
#include "status/scene.hpp"
#include "support/shapes.hpp"

namespace gangline::test {
namespace {

constexpr const char* bound = "{spec: {nodeName: a}}";
constexpr const char* running = "{spec: {nodeName: a}, status: {phase: Running}}";
constexpr const char* reservingFour = "{spec: {minResources: {cpu: '4'}}}";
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

std::string recordOf(const std::string& scheduler, const std::string& group, const std::string& workload) {
  return Json{{"v", 1}, {"scheduler", scheduler}, {"group", group}, {"for", workload}}.dump();
}

/// A pod as the webhook leaves it. `workload` is such as `Job.batch/w`, `run` is `RUN` or `RUN-ATTEMPT`, and
/// `more` is merged over it.
std::string servedPod(const std::string& name, const std::string& workload, const std::string& run,
                      const std::string& role, const std::string& more) {
  Json made =
      yaml(pod(name, "", "cpu: 1",
               "status: {phase: Pending}, spec: {schedulerName: volcano}, metadata: {namespace: ml, "
               "labels: {gangline.dev/gang: w, gangline.dev/group: g-" +
                   run + ", gangline.dev/served: '" + run.substr(0, run.find('-')) +
                   "', gangline.dev/role: " + role + "}, annotations: {scheduling.k8s.io/group-name: g-" +
                   run + ", gangline.dev/applied: '" + recordOf("volcano", "g-" + run, workload) + "'}}"));
  made.merge_patch(yaml(more));
  return "---\n" + made.dump() + "\n";
}

std::string podGroupOf(const std::string& run, const std::string& spec) {
  return "---\n{apiVersion: scheduling.volcano.sh/v1beta1, kind: PodGroup, metadata: {namespace: ml, name: "
         "g-" +
         run + "}, spec: {" + spec + "}, status: {phase: Running}}\n";
}

/// All is seen, and there is no gang.
Scene emptyCluster() {
  return Scene()
      .add(node("a", "cpu: 6") + pod("bystander", "", "cpu: 1") +
           stranger("scheduling.volcano.sh/v1beta1", "PodGroup"))
      .addEvent("Pod", "other", "reason: Other");
}

std::string servedJob(const std::string& spec) {
  return Manifest{.spec = spec, .metadata = "uid: Job-uid, annotations: {gangline.dev/served-by: volcano}"};
}

/// Another Workload of the ClusterQueue `all`, which is that of a Job of this name.
std::string rivalWorkload(const std::string& name, int priority, const std::string& status = "") {
  return "---\n{apiVersion: kueue.x-k8s.io/v1beta2, kind: Workload, metadata: {namespace: ml, name: job-" +
         name + ", uid: " + name + "-uid, ownerReferences: [{kind: Job, controller: true, name: " + name +
         "}]}, spec: {queueName: team, priority: " + std::to_string(priority) + "}, status: {" + status +
         "}}\n";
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
  checkStatus(scene("Inqueue")
                  .addPods(4, volcanoRefusal())
                  .change("Queue", "{spec: {capability: {cpu: 5}}, status: {allocated: {cpu: '2'}}}"),
              "waiting 0/4 over-quota", "the Queue team has 3 left");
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
  checkStatus(submitted("volcano").change("PodGroup", reservingFour).addPods(4, larger),
              "starting 4/4 larger-than-reserved", "6 CPU, and 4 was reserved");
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

TEST_CASE("a running Spark driver does not make a running gang while its executors are Pending") {
  const auto spark = [](const std::string& reserved, int boundExecutors, int pendingExecutors) {
    Scene scene = emptyCluster().add(podGroupOf("a", "minMember: 1" + reserved) +
                                     servedPod("w", "Pod/w", "a", "driver", running));
    for (int index = 0; index < boundExecutors + pendingExecutors; ++index) {
      scene.add(servedPod("w-exec-" + std::to_string(index), "Pod/w", "a", "executor",
                          index < boundExecutors ? running : refused("Insufficient cpu")));
    }
    return scene;
  };
  const std::string forThree = ", minResources: {cpu: 4}";
  checkStatus(spark(forThree, 0, 3), "partial 1/4 no-room bound-in-part",
              "waiting for 3 executor pods: the scheduler says: Insufficient cpu");
  checkStatus(spark("", 1, 2), "partial 2/4 no-room bound-in-part", "waiting for 2 executor pods");
  checkStatus(spark(forThree, 3, 2), "running 4/4");  // Dynamic allocation asks for more than it needs.
}

TEST_CASE("a LeaderWorkerSet's StatefulSets are not gangs") {
  const std::string manifest =
      custom("leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet",
             "replicas: 2, leaderWorkerTemplate: {size: 2, workerTemplate: " + templateOf("1", "0") + "}");
  const auto ownedBy = [](const std::string& uid) { return yaml("[{controller: true, uid: " + uid + "}]"); };
  for (const bool isServed : {true, false}) {
    CAPTURE(isServed);
    Scene scene = emptyCluster();
    if (isServed) {
      scene.add(manifest).change(
          "LeaderWorkerSet",
          "{metadata: {uid: LeaderWorkerSet-uid, annotations: {gangline.dev/served-by: volcano}}}");
      scene.add(podGroupOf("0", "minMember: 2") + podGroupOf("1", "minMember: 2"));
    } else {
      scene.addRendered(manifest, under("volcano"));
    }
    // Its controller copies its annotations. The leaders' StatefulSet is its own, and the workers' are the
    // leaders'.
    const Json set = *std::ranges::find(scene.objects, "LeaderWorkerSet",
                                        [](const Json& one) { return at(one, "/kind"); });
    const Json podTemplate = set["spec"]["leaderWorkerTemplate"]["workerTemplate"];
    for (const auto& [name, owner] :
         {std::pair{"w", "LeaderWorkerSet-uid"}, {"w-0", "pod-0"}, {"w-1", "pod-1"}}) {
      Json& made = scene.objects.emplace_back(yaml(Manifest{.kind = "StatefulSet", .name = name}));
      made["metadata"].update({{"uid", name},
                               {"annotations", set["metadata"]["annotations"]},
                               {"ownerReferences", ownedBy(owner)}});
      made["spec"]["template"] = podTemplate;
    }
    for (int index = 0; index < 4; ++index) {
      const std::string name = "pod-" + std::to_string(index);
      const std::string replica = std::to_string(index % 2);
      Json& made =
          scene.add(servedPod(name, "LeaderWorkerSet.leaderworkerset.x-k8s.io/w", replica, "worker", running))
              .objects.back();
      if (!isServed) made["metadata"] = podTemplate["metadata"];
      made["metadata"].update({{"name", name},
                               {"namespace", "ml"},
                               {"uid", name},
                               {"ownerReferences", ownedBy(index < 2 ? "w" : "w-" + replica)}});
      made["metadata"]["labels"]["leaderworkerset.sigs.k8s.io/group-index"] = replica;
    }
    Words rows;
    for (const Json& gang : Json::parse(scene.attempt({"status", "-o", "json"}).out)) {
      rows.push_back(at(gang, "/kind") + "#" + at(gang, "/replica") + " " + gistOf(gang));
    }
    CHECK(join(rows) == "LeaderWorkerSet#0 running 2/2, LeaderWorkerSet#1 running 2/2");
  }
}

TEST_CASE("status says that a gang was preempted, and by whom") {
  const std::string byKueue = noQuota("WaitingForQuota", "insufficient unused quota") +
                              ", {type: Evicted, status: 'True', reason: Preempted, message: 'Preempted to "
                              "accommodate a workload (UID: urgent-uid, "
                              "JobUID: UNKNOWN) due to prioritization in the ClusterQueue; preemptor path: "
                              "/all; preemptee path: /all'}";
  checkStatus(
      queued(byKueue).add(rivalWorkload("urgent", 9)), "waiting 0/4 preempted",
      "Kueue preempted it for ml/urgent due to prioritization in the ClusterQueue; Kueue says: insufficient");
  checkStatus(queued("{type: QuotaReserved, status: 'True'}, {type: Admitted, status: 'True'}, {type: "
                     "Evicted, status: 'True', reason: Preempted}"),
              "waiting 0/4 preempted", "once its pods have stopped");
  checkStatus(queued(byKueue), "waiting 0/4 preempted", "UID: urgent-uid");

  const auto evicted = [](const std::string& scheduler, const std::string& message, const std::string& pods) {
    Scene scene = submitted(scheduler).addPods(4, pods);
    return scene.addEvent("PodGroup", scene.group(), "reason: Evict, message: " + message);
  };
  const std::string full = refused("Insufficient cpu");
  checkStatus(evicted("volcano", "preempt", full), "waiting 0/4 preempted", "higher priority");
  checkStatus(evicted("volcano", "reclaim", full), "waiting 0/4 preempted", "another queue");
  checkStatus(evicted("volcano", "shuffle", full), "waiting 0/4 no-room");
  checkStatus(evicted("volcano", "preempt", running), "running 4/4");
  checkStatus(evicted("kai", "Pod ml/w-x was preempted by higher priority workload ml/urgent", full),
              "waiting 0/4 preempted", "ml/urgent");
  const auto createdAt = [&](const std::string& time) {
    return submitted("coscheduling")
        .change("Job", "metadata: {creationTimestamp: '" + time + "'}")
        .addPods(4, full)
        .addEvent("Job", "w", "reason: SuccessfulCreate, message: 'Created pod: w-gone'")
        .addEvent("Pod", "urgent", "reason: FailedScheduling, involvedObject: {uid: u-1}")
        .addEvent("Pod", "w-gone", "reason: Preempted, message: Preempted by pod u-1 on node a");
  };
  checkStatus(createdAt("2026-01-01T00:00:00Z"), "waiting 0/4 preempted",
              "preempted by pod ml/urgent on node a");
  // The events are from an earlier Job of that name.
  checkStatus(createdAt("2026-01-01T00:01:00Z"), "waiting 0/4 no-room");
}

TEST_CASE("status names a priority class that does not exist") {
  const std::string manifest = Manifest{.spec = "parallelism: 4", .podSpec = "priorityClassName: hihg"};
  const std::string classes = stranger("scheduling.k8s.io/v1", "PriorityClass");
  const std::string gist = "waiting 0/4 priority-class-missing";
  checkStatus(submitted("volcano", manifest).add(classes), gist, "there is no PriorityClass hihg");
  checkStatus(submitted("volcano", manifest)
                  .addEvent("Job", "w",
                            "reason: FailedCreate, message: 'pods is forbidden: no PriorityClass with name "
                            "hihg was found'"),
              gist, "hihg");
  checkStatus(submitted("volcano", manifest).add(classes).addPods(4, running), "running 4/4");
  checkStatus(
      submitted("kueue")
          .add(stranger("kueue.x-k8s.io/v1beta2", "WorkloadPriorityClass"))
          .change("Job",
                  "{spec: {suspend: true}, metadata: {labels: {kueue.x-k8s.io/priority-class: hihg}}}"),
      gist, "there is no WorkloadPriorityClass hihg");
}

TEST_CASE("status NAME says who holds the room or the quota, and who is ahead in the queue") {
  const Json forRoom = submitted("volcano")
                           .addPods(4, volcanoRefusal())
                           .add(pod("p", "a", "cpu: 2", "metadata: {labels: {gangline.dev/gang: first}}") +
                                pod("q", "a", "cpu: 2", "metadata: {labels: {gangline.dev/gang: first}}") +
                                pod("r", "a", "memory: 1Gi"))
                           .status({"w"});
  CHECK(forRoom["behind"] == yaml("[other/first]"));
  CHECK(forRoom["remarks"].dump() == Has{"the nodes' room is held by other/first (4 CPU)"});
  CHECK(forRoom["position"].is_null());

  const Json forQuota =
      queued(noQuota("WaitingForQuota", "insufficient unused quota"))
          .change("LocalQueue", "{spec: {clusterQueue: all}}")
          .add(
              "{apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: all}, spec: "
              "{namespaceSelector: {}, "
              "resourceGroups: [{flavors: [{name: f, resources: [{name: cpu, nominalQuota: 4}]}]}]}, status: "
              "{flavorsReservation: [{name: f, resources: [{name: cpu, total: '3'}]}]}}\n" +
              rivalWorkload(
                  "first", 0,
                  "conditions: [{type: QuotaReserved, status: 'True'}], admission: {clusterQueue: all, "
                  "podSetAssignments: [{flavors: {cpu: f}, resourceUsage: {cpu: '3'}}]}") +
              rivalWorkload("urgent", 9) + rivalWorkload("patient", -9))
          .status({"w"});
  CHECK(forQuota["behind"] == yaml("[ml/first]"));
  CHECK(forQuota["position"] == 2);
  CHECK(forQuota["remarks"].dump() == Has{"flavor f is held by ml/first (cpu 3)"});
  CHECK(forQuota["remarks"].dump() == Has{"it is number 2 in its queue, after ml/urgent"});
}

TEST_CASE("a served Job is listed before it has pods, and while it is suspended") {
  checkStatus(emptyCluster().add(servedJob("parallelism: 4")), "waiting 0/4 too-few-pods");
  CHECK(at(emptyCluster().add(servedJob("parallelism: 4")).status(), "/group") == "");
  checkStatus(emptyCluster().add(servedJob("parallelism: 4, suspend: true")), "suspended 0/4 suspended",
              "gangline resume Job/w -n ml");
  checkStatus(submitted("volcano")
                  .change("Job", "{spec: {suspend: true}}")
                  .change("PodGroup", "{metadata: {name: lost, labels: null}}"),
              "suspended 0/4 suspended");
  checkStatus(submitted("volcano", Manifest{"Deployment", "replicas: 4"})
                  .change("Deployment",
                          "{spec: {replicas: 0}, metadata: {annotations: {gangline.dev/suspended: '{}'}}}"),
              "suspended 0/0 suspended", "gangline resume Deployment/w -n ml");
}

TEST_CASE("a gang with several groups has the state of all of them") {
  // Kueue gives each spare pod a group of its own.
  const auto withSpares = [](int minimum, const Words& pods) {
    Scene scene =
        submitted("kueue", application({"name: r, replicas: 3, minAvailable: " + std::to_string(minimum)}))
            .remove("Workload");
    auto patch = pods.begin();
    for (Json& object : scene.objects) {
      if (object["kind"] == "Pod" && object["metadata"]["namespace"] == "ml")
        object.merge_patch(yaml(*patch++));
    }
    return scene;
  };
  const std::string done = "{spec: {nodeName: a}, status: {phase: Succeeded}}";
  checkStatus(withSpares(1, {done, running, running}), "running 2/2");
  checkStatus(withSpares(1, {done, running, kueueGate}), "partial 1/2 gated");
  checkStatus(withSpares(1, {running, running, kueueGate}), "running 1/1");
}

TEST_CASE("the attempts of a gang are one gang, which has the group of the newest") {
  const std::string failed =
      "{metadata: {creationTimestamp: '2026-01-01T00:00:00Z'}, status: {phase: Failed}}";
  const std::string next =
      "{metadata: {creationTimestamp: '2026-01-01T00:01:00Z'}, spec: {nodeName: a}, status: {phase: "
      "Running}}";
  const Scene scene = emptyCluster().add(podGroupOf("ab-1", "minMember: 1") +
                                         servedPod("z", "Job.batch/w", "ab", "main", failed) +
                                         servedPod("b", "Job.batch/w", "ab-1", "main", next));
  for (const Json& status : {scene.status(), Scene(scene).add(servedJob("parallelism: 1")).status()}) {
    CHECK(gistOf(status) == "running 1/1");
    CHECK(status["group"] == "g-ab-1");
  }

  // A rendered workload keeps gangline's group, and gets a new application id.
  const std::string renamed = "{metadata: {labels: {yunikorn.apache.org/app-id: second}}}";
  Scene again = submitted("yunikorn").addPods(4, failedFor("ResourceReservationTimeout")).addPods(4, renamed);
  checkStatus(addPlaceholders(again, 4, renamed), "waiting 0/4 no-room", "0 of its 4 placeholders");
}

TEST_CASE("advice suits the way in which the gang was made") {
  const std::string lost = "{metadata: {name: lost, labels: null}}";
  const std::string apply = "`gangline apply -f FILE -n ml --scheduler volcano";
  const Scene served =
      emptyCluster().add(servedJob("parallelism: 1") + servedPod("p", "Job.batch/w", "a", "main", "{}"));
  for (const auto& [scene, advice] : std::vector<std::pair<Scene, std::string>>{
           {submitted("volcano").addPods(4).change("Queue", lost), apply + " --queue NAME --force`"},
           {submitted("volcano").addPods(4).change("PodGroup", lost), apply + " --force`"},
           {submitted("volcano").addPods(2).change("Job", "{spec: {parallelism: 2}}"), apply + " --force`"},
           {submitted("volcano").remove("Job").add(stranger("batch/v1", "Job")), "`gangline gc -n ml`"},
           {submitted("yunikorn").addPods(4, failedFor("ResourceReservationTimeout")),
            "`gangline delete Job/w -n ml`"},
           {served, "`gangline serve` is running"},
           {Scene(served).add(podGroupOf("a", "queue: absent") +
                              stranger("scheduling.volcano.sh/v1beta1", "Queue")),
            "the annotation gangline.dev/queue"},
       }) {
    CHECK(at(scene.status(), "/wait/remedy") == Has{advice});
  }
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
                          .change("PodGroup", reservingFour)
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
