#include "support/gangline.hpp"

namespace gangline::test {

TEST_CASE("each controller's members and first wave") {
  struct Row {
    Manifest manifest;
    int replicas;
    int minMember;
  };
  const std::vector<Row> rows = {
      {{"Job"}, 1, 1},
      {{"Job", "completions: 5"}, 1, 1},
      {{"Job", "parallelism: 8, completions: 3"}, 3, 3},
      {{"Job", "parallelism: 4, completions: 10, completionMode: Indexed"}, 4, 4},
      {{"Job", "parallelism: 0"}, 0, 0},
      {{"CronJob", "parallelism: 3"}, 3, 3},
      {{"Deployment"}, 1, 1},
      {{"Deployment", "replicas: 0"}, 0, 0},
      {{"ReplicaSet", "replicas: 6"}, 6, 6},
      {{"StatefulSet", "replicas: 3"}, 3, 1},
      {{"StatefulSet", "replicas: 3, podManagementPolicy: Parallel"}, 3, 3},
      {{"Pod"}, 1, 1},
  };
  for (const auto& row : rows) {
    CAPTURE(std::string(row.manifest));
    const Json plan = explain(row.manifest, under("yunikorn"));
    CHECK(plan["roles"][0]["replicas"] == row.replicas);
    CHECK(plan["minMember"] == row.minMember);
    CHECK(at(plan, "/total/cpu") == (row.replicas == 0 ? "(absent)" : std::to_string(row.replicas)));
  }
}

TEST_CASE("what is not a workload of ours passes through") {
  const std::string owned = "ownerReferences: [{kind: Deployment, name: d, controller: true}]";
  const std::vector<std::pair<std::string, std::string>> rows = {
      {"apiVersion: batch.example.org/v1alpha1\nkind: Job\nmetadata: {name: j}\nspec: {tasks: [{template: "
       "{spec: {containers: []}}}]}\n",
       "Job/j: holds pods, but gangline does not know this kind"},
      {Manifest{"ReplicaSet", "", owned}, "no workload"},
      {Manifest{"Pod", "", owned}, "no workload"},
      {Manifest{"DaemonSet"}, "no workload"},
      {"apiVersion: v1\nkind: Pod\nspec: {schedulerName: other}\n", "neither a name nor containers"},
      {"", "no workload"},
  };
  for (const auto& row : rows) {
    const Rendered rendered = render(row.first, under("volcano"));
    CHECK(rendered.text == row.first);
    CHECK(rendered.warnings == Has{row.second});
  }
}

TEST_CASE("kinds that are not what they seem warn under every scheduler") {
  for (const auto& scheduler : shippedSchedulers()) {
    CAPTURE(scheduler);
    CHECK(render(Manifest{"StatefulSet", "replicas: 3"}, under(scheduler)).warnings ==
          Has{"podManagementPolicy: Parallel"});
    CHECK(render(Manifest{"CronJob"}, under(scheduler)).warnings == Has{"all runs come from one template"});
    CHECK(render(Manifest{"Deployment", "replicas: 0"}, under(scheduler)).warnings ==
          Has{"not a gang: it needs no pods"});
    CHECK(render(Manifest{"Job", "parallelism: 3"}, under(scheduler)).warnings.empty() ==
          (scheduler != "coscheduling" && scheduler != "kubernetes"));
  }
}

TEST_CASE("a Job keeps the labels that it would have inherited") {
  const Manifest bare{.podMetadata = "labels: {team: vision}"};
  CHECK(at(render(bare, under("kueue"))["Job"], "/metadata/labels") ==
        R"({"team":"vision","kueue.x-k8s.io/queue-name":"team"})");
  CHECK(at(render(bare, under("volcano"))["Job"], "/metadata/labels") == "(absent)");
  const Manifest labelled{.metadata = "labels: {own: x}", .podMetadata = "labels: {team: vision}"};
  CHECK(at(render(labelled, under("kueue"))["Job"], "/metadata/labels/team") == "(absent)");
}

TEST_CASE("a bad manifest is refused with file, line, object, field and remedy") {
  const std::string good = Manifest{.name = "good"};
  const std::vector<std::pair<std::string, std::string>> rows = {
      {Manifest{"Job", "parallelism: -1"},
       "<stdin>:10: Job/w: spec.parallelism: must be a whole number from 0 to 100000, not -1"},
      {Manifest{"Job", "parallelism: '3'"}, "use no quotes"},
      {Manifest{"Job", "parallelism: 1.5"}, "not 1.5"},
      {Manifest{"Deployment", "replicas: 100001"}, "spec.replicas: must be a whole number"},
      {Manifest{"Deployment", "replicas: 1e30"}, "spec.replicas: must be a whole number"},
      {Manifest{"StatefulSet", "podManagementPolicy: parallel"}, "did you mean \"Parallel\"?"},
      {Manifest{.name = "Bad_Name"},
       "<stdin>:8: Job/Bad_Name: metadata.name: \"Bad_Name\" is not a valid name"},
      {Manifest{.name = "''"}, "metadata.name: is required"},
      {Manifest{.podMetadata = "labels: {version: 1}"},
       "labels.version: must be a string, not 1; put it in quotes"},
      {Manifest{.podMetadata = "labels: [a]"}, "must be a mapping, not a list"},
      {Manifest{.podSpec = "containers: []"}, "needs at least one container"},
      {Manifest{.podSpec = "overhead: {cpu: lots}"},
       "spec.template.spec.overhead.cpu: \"lots\" is not a quantity"},
      {Manifest{.spec = "parallelism: 9", .podSpec = "overhead: {memory: 1Ei}"},
       "Job/w: the pods together ask for more"},
      {"---\napiVersion: batch/v1\nkind: Job\nmetadata: {name: w}\n", "Job/w: spec.template: is required"},
      {"---\nkind: Job\n", "apiVersion: is required"},
      {"---\njust text\n", "<stdin>:7: not a Kubernetes object"},
      {"---\napiVersion: v1\nkind: List\nitems:\n- {apiVersion: v1, kind: Secret}\n- 3\n",
       "<stdin>:11: items[1]: not a Kubernetes object"},
  };
  for (const auto& row : rows) CHECK(refusal(good + row.first, under("volcano")) == Has{row.second});
}

TEST_CASE("ownerless pods that share a label are one gang") {
  const auto pod = [](const std::string& name, const std::string& labels,
                      const std::string& spec = "") -> std::string {
    return Manifest{.kind = "Pod", .metadata = "labels: {" + labels + "}", .podSpec = spec, .name = name};
  };
  const std::string member = "gangline.dev/gang: g";
  const std::string input = pod("a", member) + pod("alone", "") + pod("b", member) +
                            pod("big", member, "overhead: {cpu: 2}") +
                            pod("c", member + ", gangline.dev/role: chief");
  const Rendered rendered = render(input, under("volcano"));
  CHECK(rendered.kinds() == "PodGroup Pod PodGroup Pod Pod Pod Pod");
  const Json& group = rendered.objects[0];
  CHECK(at(group, "/spec/minMember") == "4");
  CHECK(at(explain(input, under("volcano")), "/total/cpu") == "6");
  CHECK(at(group, "/spec/minTaskMember") == R"({"chief":1,"main":2,"main-2":1})");
  CHECK(at(rendered.objects[6], annotationAt("scheduling.k8s.io/group-name")) == at(group, "/metadata/name"));

  SUBCASE("but not across namespaces") {
    std::string elsewhere = pod("b", member);
    elsewhere.replace(elsewhere.find("ml"), 2, "other");
    CHECK(render(pod("a", member) + elsewhere, under("volcano")).kinds() == "PodGroup Pod PodGroup Pod");
    std::string nowhere = pod("b", member);
    nowhere.erase(nowhere.find(" namespace: ml,"), 15);
    CHECK(render(pod("a", member) + nowhere, under("volcano")).warnings == Has{"a gang apart; pass -n"});
    CHECK(render(pod("a", member) + nowhere, under("volcano") + Words{"-n", "ml"}).kinds() ==
          "PodGroup Pod Pod");
  }
  SUBCASE("and a selector may not split them") {
    CHECK(refusal(rendered.text, under("volcano") + Words{"-l", "gangline.dev/role=chief"}) ==
          Has{"Pod/a: --selector matches other pods of the gang g"});
  }
  SUBCASE("in one role whatever their containers are called, unless a template tells them apart") {
    const std::string pair =
        pod("a", member) + pod("b", member, "containers: [{name: b, resources: {requests: {cpu: 1}}}]");
    CHECK(at(render(pair, under("volcano"))["PodGroup"], "/spec/minTaskMember") == R"({"main":2})");
    const TempDir dir;
    const std::string file =
        dir.write("t.yaml", "spec: {containers: [{name: b, image: i, resources: {requests: {cpu: 2}}}]}");
    CHECK(refusal(pair, under("volcano") + Words{"--pod-template", file}) == Has{"with different sizes"});
  }
  SUBCASE("of a limited number of shapes") {
    std::string many;
    for (int i = 0; i <= 100; ++i) {
      many += pod("p" + std::to_string(i), member, "overhead: {cpu: " + std::to_string(i) + "}");
    }
    CHECK(refusal(many, under("volcano")) == Has{"more than 100 shapes"});
  }
  SUBCASE("and the label joins no controller to them") {
    CHECK(render(Manifest{.podMetadata = "labels: {" + member + "}"}, under("volcano")).warnings ==
          Has{"joins only ownerless Pods"});
  }
}

}  // namespace gangline::test
