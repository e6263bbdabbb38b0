#include "manifest/text.hpp"
#include "support/shapes.hpp"

namespace gangline::test {
namespace {

/// The inside of a pod's spec. Pods of one `tag` share no container with those of another.
std::string anySpec(Dice& dice, const std::string& tag) {
  const std::string container =
      "[{name: " + tag + ", image: i, resources: {requests: {cpu: " + dice.pick({"2", "3", "5"}) + "}}}]";
  const Words choices = {"containers: " + container, "initContainers: [{name: init-" + tag + ", image: i}]",
                         "tolerations: [{key: " + tag + "}]",
                         "nodeSelector: {zone: " + tag + ", " + tag + ": x}",
                         "affinity: {nodeAffinity: {" + tag + ": [x]}}"};
  Words parts;
  for (const auto& part : choices) {
    if (dice.oneIn(2)) parts.push_back(part);
  }
  return join(parts);
}

std::string anyFlink(Dice& dice) {
  const auto podTemplate = [&](const char* tag) {
    return "podTemplate: {spec: {" + anySpec(dice, tag) + "}}";
  };
  std::string spec = "job: {parallelism: 1}, flinkConfiguration: {" +
                     dice.pick({"", "kubernetes.taskmanager.node-selector: 'zone:conf,conf:x'",
                                "kubernetes.taskmanager.tolerations: 'key:conf'",
                                "kubernetes.operator.pod-template.merge-arrays-by-name: true"});
  spec += "}, " + podTemplate("common");
  spec += ", taskManager: {" + podTemplate("own") + "}";
  return custom("flink.apache.org/v1beta1", "FlinkDeployment", spec);
}

std::string anySpark(Dice& dice) {
  std::string typed = anySpec(dice, "typed");
  if (typed.starts_with("containers")) typed.replace(0, typed.find(':'), "sidecars");
  std::string spec =
      "driver: {}, sparkConf: {" + dice.pick({"", "spark.kubernetes.node.selector.zone: conf"});
  spec += "}, executor: {template: {spec: {" + anySpec(dice, "own") + "}}, " + typed + "}";
  return custom("sparkoperator.k8s.io/v1beta2", "SparkApplication", spec);
}

/// YuniKorn's task groups say each role's size and placement.
std::string taskGroupsOf(const std::string& manifest, const Words& flags) {
  const Json steps = explain(manifest, under("yunikorn") + flags)["steps"];
  for (const Json& change : steps.back()["changes"]) {
    if (at(change, "/field") == Has{"task-groups"}) return at(change, "/value");
  }
  return "(none)";
}

}  // namespace

TEST_CASE(
    "property: what a template makes of a layered pod is what the manifest then says, and can be taken "
    "back") {
  const TempDir dir;
  Dice dice(4);
  for (int i = 0; i < 60; ++i) {
    const bool isFlink = dice.oneIn(2);
    const std::string manifest = isFlink ? anyFlink(dice) : anySpark(dice);
    const std::string patch =
        "spec: {" + (dice.oneIn(4) ? "tolerations: null, nodeSelector: {zone: null}" : anySpec(dice, "new")) +
        "}";
    const std::string role = dice.pick({"", isFlink ? "taskmanager=" : "executor="});
    const Words flags = {"--pod-template", role + dir.write("t.yaml", patch)};
    INFO(manifest, role, patch);

    const Rendered rendered = render(manifest, Words{"--scheduler", "none"} + flags);
    CHECK(canonical(render(rendered.text, {"--scheduler", "none"}).objects.at(0)) ==
          canonical(yaml(manifest)));
    Json baked = rendered.objects.at(0);
    baked["metadata"].erase("annotations");
    const std::string expected = taskGroupsOf(manifest, flags);
    REQUIRE(expected == Has{"minResource"});
    CHECK(taskGroupsOf(baked.dump(), {}) == expected);
  }
}

}  // namespace gangline::test
