// The plugins that share sdk/pod_group.hpp.

#include "support/shapes.hpp"

namespace gangline::test {
namespace {

Words plainGroupSchedulers() { return {"coscheduling", "kai", "kube-batch"}; }

}  // namespace

TEST_CASE("kube-batch, Coscheduling and KAI each get their PodGroup, and their keys on the pods") {
  struct Row {
    std::string plugin;
    std::string apiVersion;
    std::string spec;
    std::string schedulerName;
    std::string groupKey;
  };
  const std::vector<Row> rows = {
      {"kube-batch", "scheduling.incubator.k8s.io/v1alpha1",
       "{minMember: 3, queue: team, priorityClassName: high}", "kube-batch",
       annotationAt("scheduling.k8s.io/group-name")},
      {"coscheduling", "scheduling.x-k8s.io/v1alpha1", "{minMember: 3, minResources: {cpu: '3'}}",
       "scheduler-plugins-scheduler", labelAt("scheduling.x-k8s.io/pod-group")},
      {"kai", "scheduling.run.ai/v2alpha2", "{minMember: 3, queue: team, priorityClassName: high}",
       "kai-scheduler", annotationAt("pod-group-name")},
  };
  for (const auto& row : rows) {
    CAPTURE(row.plugin);
    const Rendered rendered =
        render(Manifest{"Job", "parallelism: 3"}, under(row.plugin) + Words{"--priority-class", "high"});
    CHECK(rendered.kinds() == "PodGroup Job");
    CHECK(at(rendered["PodGroup"], "/apiVersion") == row.apiVersion);
    CHECK(canonical(rendered["PodGroup"]["spec"]) == canonical(yaml(row.spec)));
    const Json& pod = rendered["Job"]["spec"]["template"];
    CHECK(at(pod, "/spec/schedulerName") == row.schedulerName);
    CHECK(at(pod, "/spec/priorityClassName") == "high");
    CHECK(at(pod, row.groupKey) == at(rendered["PodGroup"], "/metadata/name"));
    CHECK(refusal(rendered["Job"].dump().replace(rendered["Job"].dump().find("gangline.dev/applied"), 8,
                                                 "example."),
                  under("kueue")) == Has{"names the scheduler \"" + row.schedulerName});
  }
}

TEST_CASE("a scheduler that only counts pods says what it cannot do") {
  const std::vector<std::pair<std::string, std::string>> rows = {
      {example("spark"), "can hold no room for those that come later"},
      {example("statefulset"), "waits for the first 1 of 4 pods"},
      {example("job-cron"), "all runs share one PodGroup"},
  };
  for (const auto& plugin : plainGroupSchedulers()) {
    for (const auto& row : rows) {
      CHECK(at(explain(row.first, under(plugin)), "/guarantee") == "none");
      CHECK(render(row.first, under(plugin)).warnings == Has{row.second});
    }
    CHECK(at(render(example("spark"), under(plugin))["PodGroup"], "/spec/minMember") == "1");
    CHECK(at(render(Manifest{"Deployment", "replicas: 0"}, under(plugin))["PodGroup"], "/spec/minMember") ==
          "1");
    CHECK(at(explain(application({"name: a, replicas: 3, minAvailable: 2"}), under(plugin)), "/guarantee") ==
          "whole");
  }
}

TEST_CASE("spare pods can stand in for another role's, unless the scheduler counts roles") {
  const std::string spares = application({"name: a", "name: b, replicas: 3, minAvailable: 2"});
  for (const char* plugin : {"coscheduling", "kube-batch"}) {
    CHECK(render(spares, under(plugin)).warnings == Has{"spare ones can start in place of another role's"});
  }
  const Rendered rendered = render(spares, under("kai"));
  CHECK(rendered.warnings.empty());
  CHECK(at(rendered["PodGroup"], "/spec/subGroups") ==
        R"([{"minMember":1,"name":"a"},{"minMember":2,"name":"b"}])");
  for (const Json& object : rendered.objects) {
    if (at(object, "/kind") != "Pod") continue;
    CHECK(at(object, labelAt("kai.scheduler/subgroup-name")) == at(object, labelAt("gangline.dev/role")));
  }
}

TEST_CASE("KAI: the pod-grouper is kept away, and the queue is the stock one unless named") {
  const Rendered rendered = render(Manifest{}, {"--scheduler", "kai"});
  CHECK(at(rendered["Job"], "/spec/template" + annotationAt("kai.scheduler/skip-podgrouper")) == "true");
  CHECK(at(rendered["PodGroup"], "/spec/queue") == "default-queue");
  CHECK(at(render(Manifest{.podMetadata = "labels: {kai.scheduler/queue: own}"},
                  {"--scheduler", "kai"})["PodGroup"],
           "/spec/queue") == "own");
  CHECK(refusal(Manifest{}, {"--scheduler", "kai", "--queue", "A_b"}) == Has{"is not a valid queue"});
}

TEST_CASE("Coscheduling: it has a timeout and no queues, and may be the default scheduler") {
  const Words flags = {"--scheduler", "coscheduling",
                       "--set",       "plugins.coscheduling.scheduleTimeoutSeconds=90",
                       "--set",       "schedulerName=default-scheduler",
                       "--strict"};
  const Rendered rendered = render(Manifest{}, flags);
  CHECK(at(rendered["PodGroup"], "/spec/scheduleTimeoutSeconds") == "90");
  CHECK(at(rendered["Job"], "/spec/template/spec/schedulerName") == "default-scheduler");
  CHECK(render(Manifest{}, under("coscheduling")).warnings == Has{"it has no queues, so team is not used"});
}

TEST_CASE("the key that kube-batch shares with Volcano is the named scheduler's") {
  const std::string named = "annotations: {scheduling.k8s.io/group-name: mine}";
  const std::string job =
      Manifest{.spec = "parallelism: 2", .podMetadata = named, .podSpec = "schedulerName: kube-batch"};
  const std::string group =
      "---\n{apiVersion: scheduling.incubator.k8s.io/v1alpha1, kind: PodGroup, metadata: {name: mine, "
      "namespace: ml}, spec: {minMember: 2}}";
  CHECK(render(job + group, {"--scheduler", "kube-batch", "--strict"}).kinds() == "PodGroup Job");
  CHECK(at(explain(job, under("volcano") + Words{"--overwrite"}), "/group") != "mine");
  CHECK(refusal(Manifest{.podMetadata = named}, under("kai")) == Has{"belongs to kube-batch or volcano"});
}

}  // namespace gangline::test
