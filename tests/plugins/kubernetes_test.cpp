// The expected fields are those of kubernetes/api, in scheduling/v1beta1 and core/v1.

#include "status/scene.hpp"
#include "support/shapes.hpp"

namespace gangline::test {

TEST_CASE("Kubernetes: a PodGroup, which the pods name, and one priority for both") {
  const Rendered rendered =
      render(Manifest{.spec = "parallelism: 4"}, {"--scheduler", "kubernetes", "--priority-class", "high",
                                                  "--set", "plugins.kubernetes.disruptionMode=all"});
  const Json& group = rendered["PodGroup"];
  CHECK(at(group, "/apiVersion") == "scheduling.k8s.io/v1beta1");
  CHECK(
      canonical(group["spec"]) ==
      canonical(yaml(
          "{schedulingPolicy: {gang: {minCount: 4}}, priorityClassName: high, disruptionMode: {all: {}}}")));
  const Json& pod = rendered["Job"]["spec"]["template"]["spec"];
  CHECK(canonical(pod["schedulingGroup"]) == canonical({{"podGroupName", at(group, "/metadata/name")}}));
  CHECK(at(pod, "/priorityClassName") == "high");
  CHECK(rendered.warnings == "");
}

TEST_CASE("Kubernetes: pods of two priorities are refused") {
  const auto podOfClass = [](const std::string& name) -> std::string {
    return Manifest{"Pod",
                    "",
                    "labels: {gangline.dev/gang: g, gangline.dev/role: " + name + "}",
                    "",
                    "priorityClassName: " + name,
                    name};
  };
  const std::string pods = podOfClass("high") + podOfClass("low");
  CHECK(refusal(pods, {"--scheduler", "kubernetes"}) == Has{"some have the class low, not high"});
}

TEST_CASE("Kubernetes: the user's own PodGroup is checked, and is a conflict under another scheduler") {
  const std::string job = Manifest{.spec = "parallelism: 4", .podSpec = "schedulingGroup: {podGroupName: w}"};
  const auto guarantee = [&](const std::string& count) {
    return at(explain(custom("scheduling.k8s.io/v1beta1", "PodGroup",
                             "schedulingPolicy: {gang: {minCount: " + count + "}}") +
                          job,
                      {"--scheduler", "kubernetes"}),
              "/guarantee");
  };
  CHECK(guarantee("4") == "whole");
  CHECK(guarantee("3") == "none");
  CHECK(refusal(job, under("volcano")) == Has{"Kubernetes' own gang scheduling"});
}

TEST_CASE("Kubernetes: status reads the PodGroup") {
  Scene scene =
      Scene().addRendered(Manifest{.spec = "parallelism: 4"}, {"--scheduler", "kubernetes"}).addPods(4);
  scene.change(
      "PodGroup",
      "status: {conditions: [{type: PodGroupInitiallyScheduled, status: 'False', reason: Unschedulable}]}");
  CHECK(gistOf(scene.status()) == "waiting 0/4 no-room");
  scene.change("PodGroup", "metadata: {name: other, labels: null}");
  CHECK(gistOf(scene.status()) == "waiting 0/4 group-missing");
}

}  // namespace gangline::test
