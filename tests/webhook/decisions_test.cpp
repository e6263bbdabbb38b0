// What the webhook decides, on a cluster that is only a cache. The expected values are the rules of
// docs/webhook.md.
#include <doctest/doctest.h>

#include "manifest/text.hpp"
#include "reconcile/marks.hpp"
#include "support/gangline.hpp"
#include "support/planner.hpp"
#include "webhook/exemption.hpp"
#include "webhook/gang_cache.hpp"
#include "webhook/pod_planner.hpp"
#include "webhook/workload_review.hpp"

namespace gangline::test {
namespace {

using namespace webhook;

/// The namespace `ml`, which has opted in, and the queue `team`.
class CachedCluster {
 public:
  explicit CachedCluster(const std::string& scheduler = "volcano", const std::string& namespacePatch = "{}")
      : lookups{plannerConfig(scheduler), tenancy, api_, served_,
                [](const Intake& /*intake*/) { return ""; }} {
    Json home = yaml(
        "{apiVersion: v1, kind: Namespace, metadata: {name: ml, labels: {gangline.dev/enabled: 'true'}}}");
    home["metadata"].merge_patch(yaml(namespacePatch));
    add(home);
    add(yaml("{apiVersion: scheduling.volcano.sh/v1beta1, kind: Queue, metadata: {name: team}}"));
    served_.storeOf("", "Pod");
  }

  /// Returns the object with a uid.
  Json add(Json object) {
    const ObjectId id = ObjectId::of(object);
    object["metadata"]["uid"] = "uid-" + id.name;
    api_.storeOf(id.apiGroup, id.kind).put(Store::nameOf(object), object);
    return object;
  }

  /// Stores a pod as the webhook leaves it, or as it is.
  void addPod(const Json& given, const std::string& name, bool isServed, const std::string& patch = "{}") {
    Json pod = isServed ? PodPlanner(given, lookups, name).run().value_or(PodPlan()).pod : given;
    pod["metadata"]["name"] = name;
    pod.merge_patch(yaml(patch));
    pod = add(pod);
    if (isServed) served_.storeOf("", "Pod").put({"ml", name}, trimmedServedPod(pod));
  }

  /// `SCHEDULER MINIMUM`, then `gated` and any warnings; or `left alone`; or the refusal.
  std::string decide(const Json& pod) {
    std::string text = "left alone";
    const std::string error = errorOf([&] {
      if (const auto exemption = exemptionOf(pod, false, tenancy, lookups.config)) {
        text += exemption->warning.empty() ? "" : "; " + exemption->warning;
      } else if (const auto planned = PodPlanner(pod, lookups, "request").run()) {
        text = planned->plan.scheduler + " " + std::to_string(planned->plan.gang.members());
        text = join(Words{text + (planned->needsGate() ? " gated" : "")} + planned->warnings, "; ");
      }
    });
    return error == "(no error)" ? text : "refused: " + error;
  }

  Tenancy tenancy{.schedulers = {"yunikorn"}};

 private:
  CachingReader api_;
  CachingReader served_{servedIndex};

 public:
  Lookups lookups;
};

/// As the workload's controller would send it.
Json podFrom(const Json& workload) {
  Json pod = workload["spec"]["template"];
  pod.update({{"apiVersion", "v1"}, {"kind", "Pod"}});
  Json owner = referenceTo(workload);
  owner["controller"] = true;
  pod["metadata"].update(
      {{"generateName", "w-"}, {"namespace", "ml"}, {"ownerReferences", Json::array({owner})}});
  return pod;
}

/// `expected` is the whole text, or if it has ` ... `, its start and a later part.
void checkDecision(const std::string& decision, const std::string& expected) {
  const auto gap = expected.find(" ... ");
  CHECK(decision.substr(0, gap) == expected.substr(0, gap));
  if (gap != npos) CHECK(decision == Has{expected.substr(gap + 5)});
}

}  // namespace

TEST_CASE("webhook: what a Job's pod gets") {
  const auto asking = [](const std::string& annotation) {
    return "{metadata: {annotations: {gangline.dev/" + annotation + "}}}";
  };
  struct Row {
    std::string what, jobPatch, namespacePatch, podPatch, expected;
  };
  const std::string optedIn = "{metadata: {labels: {gangline.dev/enabled: 'true'}}}";
  for (const Row& row : std::vector<Row>{
           {"a plain Job", "{}", "{}", "{}", "volcano 4"},
           {"a stated minimum", asking("min-available: '2'"), "{}", "{}", "volcano 2"},
           {"its tail", "{spec: {completions: 10}, status: {succeeded: 7}}", "{}", "{}", "volcano 3"},
           {"the tail of one with a stated minimum",
            "{metadata: {annotations: {gangline.dev/min-available: '3'}}, spec: {completions: 10}, status: "
            "{succeeded: 9}}",
            "{}", "{}", "volcano 1"},
           {"the namespace's scheduler", "{}", "{annotations: {gangline.dev/scheduler: yunikorn}}", "{}",
            "yunikorn 4"},
           {"a scheduler that is not offered", asking("scheduler: kai"), "{}", "{}",
            "refused: ... does not offer the plugin \"kai\""},
           {"another scheduler's name", "{}", "{}", "{spec: {schedulerName: other}}",
            "refused: ... the scheduler is volcano; remove it"},
           {"no opt-in", "{}", "{labels: null}", "{}", "left alone"},
           {"an opt-in that only the request shows", "{}", "{labels: null}", optedIn, "volcano 4"},
           {"an opt-in that the Job shows", optedIn, "{labels: null}", optedIn, "volcano 4"},
           {"a Job that asks to be skipped", asking("skip: 'true'"), "{}", "{}", "left alone"},
           {"a rendered pod", "{}", "{}", "{metadata: {labels: {gangline.dev/group: g}}}", "left alone"},
           {"a pinned pod", "{}", "{}", "{spec: {nodeName: n1}}", "left alone; ... has a nodeName"},
           {"an owner with another uid", "{}", "{}",
            "{metadata: {ownerReferences: [{apiVersion: batch/v1, kind: Job, name: w, uid: old, controller: "
            "true}]}}",
            "refused: its owner Job/w is not on the cluster, or has another uid"},
       }) {
    INFO(row.what);
    CachedCluster cluster("volcano", row.namespacePatch);
    Json job = yaml(Manifest{.spec = "parallelism: 4"});
    job.merge_patch(yaml(row.jobPatch));
    Json pod = podFrom(cluster.add(job));
    pod.merge_patch(yaml(row.podPatch));
    checkDecision(cluster.decide(pod), row.expected);
  }
}

TEST_CASE("webhook: what a gang's other pods change") {
  struct Row {
    std::string what, scheduler;
    int served, unserved;
    std::string patch, expected;
  };
  const std::string outside = "volcano 1; ... some of its pods were created without its group";
  for (const Row& row : std::vector<Row>{
           {"a member", "volcano", 1, 0, "{}", "volcano 3"},
           {"pods from before the opt-in", "volcano", 0, 2, "{}", outside},
           {"another controller's pods with the same labels", "volcano", 0, 2,
            "{metadata: {ownerReferences: null}}", "volcano 3"},
           {"a pod adopted from an earlier run", "volcano", 1, 0,
            "{metadata: {labels: {gangline.dev/served: old}}}", outside},
           {"bound members under a scheduler that evicts", "kai", 2, 0, "{spec: {nodeName: n1}}", "kai 2"},
       }) {
    INFO(row.what);
    CachedCluster cluster(row.scheduler);
    const Json pod =
        podFrom(cluster.add(yaml(Manifest{"StatefulSet", "replicas: 3, podManagementPolicy: Parallel"})));
    for (int i = 0; i < row.served + row.unserved; ++i) {
      cluster.addPod(pod, "w-" + std::to_string(i), i < row.served, row.patch);
    }
    checkDecision(cluster.decide(pod), row.expected);
  }
}

TEST_CASE("webhook: the cache keeps none of a Job's ended pods") {
  CachedCluster cluster;
  const Json pod = podFrom(cluster.add(yaml(Manifest{.spec = "parallelism: 2"})));
  cluster.addPod(pod, "done", true, "{status: {phase: Succeeded}}");
  cluster.addPod(pod, "failed", true, "{status: {phase: Failed}}");
  cluster.addPod(pod, "running", true, "{status: {phase: Running}}");
  Words cached;
  cluster.lookups.served.list({"", "Pod", "ml"},
                              [&](const Json& one) { cached.push_back(at(one, "/metadata/name")); });
  CHECK(join(cached) == "running");
}

TEST_CASE("webhook: a whole gang keeps its minimum beside other pods, and stays with its scheduler") {
  CachedCluster cluster;
  const Json pod = podFrom(cluster.add(yaml(Manifest{.spec = "parallelism: 2"})));
  for (const char* name : {"a", "b"}) cluster.addPod(pod, name, true);
  cluster.add(
      yaml("{apiVersion: v1, kind: Namespace, metadata: {name: ml, labels: {gangline.dev/enabled: 'true'}, "
           "annotations: {gangline.dev/scheduler: yunikorn}}}"));
  cluster.addPod(pod, "outsider", false);
  CHECK(cluster.decide(pod) == "volcano 2");
}

TEST_CASE("webhook: a Spark driver is gated until its ConfigMap is there") {
  CachedCluster cluster;
  std::vector<Json> objects;
  for (const auto& line : split(trim(readFile(sourcePath("tests/captures/spark.json"))), '\n')) {
    objects.emplace_back(Json::parse(line))["metadata"]["namespace"] = "ml";
  }
  CHECK(cluster.decide(objects[0]).starts_with("volcano 1 gated"));
  objects[1]["metadata"].erase("ownerReferences");
  cluster.add(objects[1]);
  CHECK(cluster.decide(objects[0]) == "volcano 4");  // The capture has 3 executors.
}

TEST_CASE("webhook: a forged record undoes nothing that another webhook has done") {
  CachedCluster cluster;
  const Json authored = podFrom(cluster.add(yaml(Manifest{.spec = "parallelism: 2"})));
  Json pod = authored;
  pod["spec"]["nodeSelector"]["pool"] = "untrusted";
  pod["metadata"]["labels"]["policy"] = "strict";
  recordChanges(pod, authored, {"volcano", "g"},
                [](const FieldPath& /*field*/) { return Authorship{"volcano"}; });
  pod["metadata"]["labels"]["gangline.dev/served"] = "run";

  const Json planned = PodPlanner(pod, cluster.lookups, "request").run().value_or(PodPlan()).pod;
  CHECK(at(planned, "/spec/nodeSelector/pool") == "untrusted");
  CHECK(at(planned, labelAt("policy")) == "strict");
  CHECK(at(planned, "/spec/schedulerName") == "volcano");
}

TEST_CASE("webhook: what a new workload gets") {
  struct Row {
    std::string scheduler, metadata, pointer, expected;
  };
  for (const Row& row : std::vector<Row>{
           {"volcano", "", annotationAt("gangline.dev/served-by"), "volcano"},
           {"kueue", "", labelAt("kueue.x-k8s.io/queue-name"), "team"},
           {"volcano", "labels: {gangline.dev/enabled: 'true'}",
            "/spec/template" + labelAt("gangline.dev/enabled"), "true"},
           {"volcano", "annotations: {gangline.dev/skip: 'true'}", annotationAt("gangline.dev/served-by"),
            "(absent)"},
       }) {
    INFO(row.scheduler, " ", row.metadata);
    const CachedCluster cluster(row.scheduler);
    const Json job = yaml(Manifest{.spec = "parallelism: 2", .metadata = row.metadata});
    const Json patch = reviewNewWorkload(job, cluster.lookups).patch;
    CHECK(at(patch.is_null() ? job : job.patch(patch), row.pointer) == row.expected);
  }
  const Json lost = yaml(Manifest{.metadata = "annotations: {gangline.dev/queue: lost}"});
  CHECK(join(reviewNewWorkload(lost, CachedCluster().lookups).warnings) ==
        Has{"there is no Queue lost; create it, or choose one of `kubectl get queues.scheduling.volcano.sh` "
            "with the annotation gangline.dev/queue"});
}

TEST_CASE("webhook: a gang's history counts its most pods") {
  const Json pod = yaml("{apiVersion: v1, kind: Pod, metadata: {labels: {gangline.dev/role: main}}}");

  GangHistory used;

  for (const int step : {1, 1, 1, -1, -1}) used.count(pod, step);
  CHECK(std::vector{used.roles.at("main").now, used.roles.at("main").most} == std::vector{1, 3});
}

TEST_CASE("webhook: the cache keeps no more of a large pod than of a small one") {
  Json pod = yaml(Manifest{"Pod"});
  const std::string small = trimmedServedPod(pod).dump();
  pod["spec"]["containers"][0]["args"] = {std::string(100'000, 'x')};
  pod["metadata"]["annotations"]["note"] = std::string(100'000, 'x');
  pod["metadata"]["finalizers"] = {std::string(100'000, 'x')};
  pod["spec"]["schedulingGates"][0]["name"] = std::string(100'000, 'x');
  CHECK(trimmedServedPod(pod).dump() == small);
  CHECK(webhook::requestsOf(trimmedServedPod(pod)).toString() == "cpu 1");
}

}  // namespace gangline::test
