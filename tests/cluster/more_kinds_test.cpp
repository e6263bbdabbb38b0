// Kinds that hold other kinds, or need another object. No operator runs, so a test plays its part.

#include <algorithm>
#include <filesystem>
#include <set>

#include "cluster/webhook.hpp"
#include "manifest/text.hpp"
#include "support/shapes.hpp"

namespace gangline::test {
namespace {

/// The pod that a controller makes from a template.
Json podFrom(Json podTemplate, const std::string& name, const Json& owner) {
  podTemplate.update({{"apiVersion", "v1"}, {"kind", "Pod"}});
  podTemplate["metadata"]["name"] = name;
  return ownedBy(std::move(podTemplate), owner);
}

}  // namespace

TEST_CASE("upstream's manifests of the further kinds render, and their CRDs accept the result" *
          needsKubernetes() * needsUpstream()) {
  const std::filesystem::path folder = upstream() / "more-kinds/manifests";
  const std::string runtime = "\n---\n" + readFile(folder / "trainer__torch_distributed.yaml");
  run(Cluster::shared().kubectl({"create", "namespace", "kubeflow"}));
  std::set<std::string> kinds;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    std::string input = readFile(entry.path());
    if (input == Has{"kind: TrainJob"} && input == Has{"name: torch-distributed\n"}) input += runtime;
    std::string changed;
    for (const auto& scheduler : shippedSchedulers()) {
      INFO(entry.path().string(), " under ", scheduler);
      const auto flags = flagsForUpstream(input, scheduler);
      if (!flags) continue;
      for (const Json& object : objectsOf(render(input, *flags).text)) {
        if (at(object, annotationAt("gangline.dev/applied")) == "(absent)" || scheduler == "kubernetes")
          continue;
        kinds.insert(at(object, "/kind"));
        changed += object.dump();
      }
    }
    if (!changed.empty()) CHECK_MESSAGE(Cluster::shared().objections(changed) == "", entry.path().string());
  }
  CHECK(join({kinds.begin(), kinds.end()}, " ") ==
        "AppWrapper DaskCluster DaskJob DisaggregatedSet JAXJob Job PaddleJob PodGroup RayCronJob "
        "ScheduledSparkApplication SparkApplication SparkCluster TrainJob XGBoostJob");
}

TEST_CASE("each further kind is submitted, shown and deleted by its name" * needsKubernetes()) {
  const Sandbox box;
  for (const char* name : {"appwrapper", "dask-job", "disaggregatedset", "kubeflow-jax", "spark-apache",
                           "spark-cluster", "volcano-job"}) {
    CAPTURE(name);
    const Json given = yaml(example(name));
    const std::string reference = lowerCase(at(given, "/kind")) + "/" + at(given, "/metadata/name");
    box.submit(example(name));
    CHECK(box.succeed("status", {reference}).out == Has{"volcano"});
    CHECK(box.succeed("delete", {reference}).out == Has{at(given, "/metadata/name") + " deleted"});
    CHECK(box.list(volcanoGroups).empty());
  }
}

TEST_CASE("pods that have a copy of their workload's record, as Dask's do, are no gang of their own" *
          needsKubernetes()) {
  const Sandbox box;
  box.create(render(box.placed(example("dask-cluster")), under("volcano")).text);
  const Json cluster = box.only("daskclusters");
  Json deployment = yaml(box.placed(Manifest{.kind = "Deployment", .name = "frames-scheduler"}));
  deployment["metadata"]["annotations"] = cluster["metadata"]["annotations"];
  Json& pod = deployment["spec"]["template"]["metadata"];
  pod["annotations"] = cluster["metadata"]["annotations"];
  pod.update(cluster["spec"]["scheduler"]["metadata"], true);
  box.create(ownedBy(deployment, cluster).dump());
  REQUIRE(eventually([&] { return box.list("pods").size() == 1; }));
  CHECK(std::ranges::count(box.succeed("status", {}).out, '\n') == 2);
  box.succeed("delete", {"frames"});
  CHECK(box.list(volcanoGroups).empty());
}

TEST_CASE("a Job is not hidden by a namesake kind that the user may not read" * needsKubernetes()) {
  const Sandbox box;
  box.submit(Manifest{});
  const Middleman server([](const WebRequest& request, const Middleman::Forward& forward) {
    const bool isDenied = request.target == Has{"/apis/batch.volcano.sh/v1alpha1/"};
    return isDenied
               ? WebReply{403,
                          R"({"kind": "Status", "reason": "Forbidden", "code": 403, "message": "jobs.batch.volcano.sh \"w\" is forbidden: User \"ann\" cannot get resource \"jobs\" in API group \"batch.volcano.sh\" in the namespace \"ml\""})"}
               : forward();
  });
  box.succeed("delete", Words{"w"} + server.flags());
  CHECK(box.list(std::string("jobs,") + volcanoGroups).empty());
}

TEST_CASE("an end by phase releases the group" * needsKubernetes()) {
  const Sandbox box;
  box.submit(example("appwrapper"));
  for (const std::string phase : {"Running", "Succeeded"}) {
    box.kubectl({"patch", "appwrapper/wrapped", "--subresource", "status", "--type", "merge", "-p",
                 R"({"status": {"phase": ")" + phase + "\"}}"});
    box.succeed("gc", {"--grace", "0"});
    CHECK(box.list(volcanoGroups).size() == (phase == "Running" ? 1 : 0));
  }
}

TEST_CASE("a TrainJob's runtime is read from the cluster" * needsKubernetes()) {
  const Sandbox box;
  const std::vector<Json> objects = objectsOf(example("trainjob"));
  const std::string job = box.placed(example("trainjob").substr(0, example("trainjob").rfind("---")));
  CHECK(box.attempt("submit", under("volcano"), job).err == Has{"its pods come from TrainingRuntime/torch"});
  Json runtime = objects.back();
  runtime["/spec/template/spec/replicatedJobs/0/template/spec/template/spec/schedulerName"_json_pointer] =
      "volcano";
  box.create(runtime.dump());
  box.submit(job);
  CHECK(at(box.only(volcanoGroups), "/spec/minMember") == "4");
  CHECK(box.succeed("status", {"finetune"}).out == Has{"TrainJob"});
}

TEST_CASE("serve gives a TrainJob's pods the scheduler's name, which no field of it can" * needsWebhook()) {
  const Webhook webhook;
  const Sandbox& box = webhook.box;
  const std::vector<Json> objects = objectsOf(box.placed(example("trainjob")));
  box.create(objects.back().dump());
  const Json trainJob = store(box, objects.front());
  Json jobSet = yaml(box.placed(example("jobset")));
  jobSet["metadata"]["name"] = "finetune";
  jobSet["spec"] = objects.back()["spec"]["template"]["spec"];
  Json& job = jobSet["spec"]["replicatedJobs"][0]["template"]["spec"];
  job["parallelism"] = job["completions"] = 4;
  const Json pod = store(box, podFrom(job["template"], "node-0", store(box, ownedBy(jobSet, trainJob))));
  CHECK(at(pod, "/spec/schedulerName") == "volcano");
  REQUIRE(eventually([&] { return box.list(volcanoGroups).size() == 1; }));
  CHECK(at(box.only(volcanoGroups), "/spec/minMember") == "4");
  CHECK(at(box.only(volcanoGroups), "/metadata/ownerReferences/0/kind") == "TrainJob");
}

TEST_CASE("serve gives each run of a RayCronJob a group of its own, with its parent's queue" *
          needsWebhook()) {
  const Webhook webhook;
  const Sandbox& box = webhook.box;
  Json cron = yaml(box.placed(example("ray-cron")));
  cron["metadata"]["annotations"]["gangline.dev/queue"] = "other";
  cron = store(box, cron);
  Json job = yaml(box.placed(example("ray-job")));
  Json head = job["spec"]["rayClusterSpec"]["headGroupSpec"]["template"];
  head["metadata"]["labels"]["ray.io/node-type"] = "head";
  for (const std::string name : {"a", "b"}) {
    job["metadata"]["name"] = name;
    store(box, podFrom(head, name, store(box, ownedBy(job, cron))));
  }
  REQUIRE(eventually([&] { return box.list(volcanoGroups).size() == 2; }));
  for (const Json& group : box.list(volcanoGroups)) {
    CHECK(at(group, "/spec/queue") == "other");
    CHECK(at(group, "/metadata/ownerReferences/0/kind") == "RayJob");
  }
}

TEST_CASE("serve writes the queue into Volcano's own Job" * needsWebhook()) {
  const Webhook webhook;
  const Json job = store(webhook.box, yaml(webhook.box.placed(example("volcano-job"))));
  CHECK(at(job, "/spec/queue") == "team");
  CHECK(at(job, "/spec/tasks/1/template" + labelAt("gangline.dev/role")) == "worker");
}

TEST_CASE("the chart's rules and rights take in the config's kinds" * needsWebhook()) {
  const std::string values =
      R"(config.kinds={"Sweep.example.org": {"like": "Job.batch"}, "Policy.example.org": {"like": "Job.batch", "resource": "policies"}})";
  const Rendered chart{"", "",
                       chartObjects({"config.scheduler=volcano"}, {"--no-hooks", "--set-json", values})};
  for (const char* kind : {"ClusterRole", "MutatingWebhookConfiguration"}) {
    CHECK(chart[kind].dump() == Has{R"("resources":["policies","sweeps"])"});
    CHECK(chart[kind].dump() == Has{"daskworkergroups"});
  }
}

}  // namespace gangline::test
