#include "support/gangline.hpp"

namespace gangline::test {
namespace {

constexpr const char* ownGroup = "annotations: {scheduling.k8s.io/group-name: mine}";

std::string podGroup(int minMember) {
  return "---\napiVersion: scheduling.volcano.sh/v1beta1 # mine\nkind: PodGroup\nmetadata: {name: mine, "
         "namespace: ml}\n"
         "spec: {queue: team, minMember: " +
         std::to_string(minMember) + "}\n";
}

}  // namespace

TEST_CASE("Volcano: a sized PodGroup comes first, and the pods name it") {
  const Words flags = under("volcano") + Words{"--priority-class", "high"};
  const Rendered rendered = render(Manifest{"Job", "parallelism: 4"}, flags);
  CHECK(rendered.kinds() == "PodGroup Job");
  const Json& group = rendered["PodGroup"];
  CHECK(at(group, "/apiVersion") == "scheduling.volcano.sh/v1beta1");
  CHECK(at(group, "/metadata/namespace") == "ml");
  CHECK(at(group, labelAt("gangline.dev/gang")) == "w");
  CHECK(canonical(group["spec"]) ==
        canonical(yaml("{minMember: 4, minTaskMember: {main: 4}, queue: team, priorityClassName: high}")));

  const Json& pod = rendered["Job"]["spec"]["template"];
  CHECK(at(pod, "/spec/schedulerName") == "volcano");
  CHECK(at(pod, "/spec/priorityClassName") == "high");
  CHECK(at(pod, annotationAt("scheduling.k8s.io/group-name")) == at(group, "/metadata/name"));
  CHECK(at(pod, annotationAt("volcano.sh/task-spec")) == "main");
  CHECK(at(pod, labelAt("gangline.dev/group")) == at(group, "/metadata/name"));
}

TEST_CASE("Volcano: minimums that neither deadlock nor hold idle capacity") {
  struct Row {
    Manifest manifest;
    std::string spec;
    std::string guarantee;
  };
  const std::vector<Row> rows = {
      {{"StatefulSet", "replicas: 3"}, "{minMember: 1, minResources: {cpu: '3'}}", "quota"},
      {{"Deployment", "replicas: 0"}, "{minMember: 1}", "none"},
      {{.podSpec = "nodeName: n1"}, "{minMember: 1, minTaskMember: {main: 1}}", "none"},
      {{.podSpec = "schedulerName: ''"}, "{minMember: 1, minTaskMember: {main: 1}}", "whole"},
      {{"Job", "parallelism: 2, suspend: true"}, "{minMember: 2, minTaskMember: {main: 2}}", "whole"},
      {{"Job", "parallelism: 3, completions: 4"}, "{minMember: 1, minTaskMember: {main: 1}}", "none"},
      {{"Job", "parallelism: 5", "annotations: {gangline.dev/min-available: '2'}"},
       "{minMember: 2, minTaskMember: {main: 2}}",
       "whole"},
  };
  for (const auto& row : rows) {
    CHECK(canonical(render(row.manifest, {"--scheduler", "volcano"})["PodGroup"]["spec"]) ==
          canonical(yaml(row.spec)));
    CHECK(at(explain(row.manifest, under("volcano")), "/guarantee") == row.guarantee);
  }
}

TEST_CASE("Volcano: a CronJob leaves a group for each run to Volcano's controller") {
  const Rendered rendered = render(Manifest{"CronJob", "parallelism: 3"}, under("volcano"));
  CHECK(rendered.kinds() == "CronJob");
  const Json& job = rendered["CronJob"]["spec"]["jobTemplate"];
  CHECK(at(job, annotationAt("scheduling.volcano.sh/group-min-member")) == "3");
  CHECK(at(job, "/spec/template/metadata/annotations") == R"({"scheduling.volcano.sh/queue-name":"team"})");
}

TEST_CASE("Volcano: the user's PodGroup is used, unchanged, and printed first") {
  const std::string job = Manifest{.spec = "parallelism: 3", .podMetadata = ownGroup};
  const Rendered rendered = render(job + podGroup(3), under("volcano"));
  CHECK(rendered.kinds() == "PodGroup Job");
  CHECK(rendered.text.starts_with(podGroup(3)));
  CHECK(at(rendered["Job"], "/spec/template" + annotationAt("scheduling.k8s.io/group-name")) == "mine");
  CHECK(rendered.warnings.empty());

  CHECK(render(job + podGroup(1), under("volcano")).warnings ==
        Has{"not a gang: your PodGroup mine has minMember 1, but the workloads in it need 3"});
  CHECK(render(job + podGroup(4), under("volcano")).warnings == Has{"waits for other pods"});
  CHECK(render(job, under("volcano")).warnings == Has{"is not in the input"});
  CHECK(render(job + podGroup(3) + std::string(Manifest{.podMetadata = ownGroup, .name = "other"}),
               under("volcano"))
            .warnings == Has{"need 4"});
  std::string anywhere = podGroup(3);
  anywhere.erase(anywhere.find(", namespace: ml"), 15);
  CHECK(render(job + anywhere, under("volcano") + Words{"-n", "ml"}).warnings ==
        Has{"give kubectl the same -n"});
  CHECK(render(job + podGroup(4) + std::string(Manifest{.podMetadata = ownGroup, .name = "other"}),
               under("volcano"))
            .warnings.empty());
  CHECK(render(job + podGroup(3), {"--scheduler", "volcano", "--queue", "other"}).warnings ==
        Has{"queue team beats other"});
}

TEST_CASE("Volcano: a PodGroup template gives all but the name and the minimums") {
  const TempDir dir;
  const auto withTemplate = [&](const std::string& text) {
    return under("volcano") +
           Words{"--set", "plugins.volcano.podGroupTemplate=" + dir.write("group.yaml", text)};
  };
  const Manifest job{"Job", "parallelism: 2"};
  const Rendered rendered = render(job, withTemplate(R"(
metadata: {name: fixed, namespace: other, labels: {tier: gold}}
spec: {minMember: 9, minTaskMember: {x: 9}, minResources: {memory: 1Ti}, queue: gold, networkTopology: {mode: soft}})"));
  const Json& group = rendered["PodGroup"];
  CHECK(at(group, "/metadata/name").starts_with("w-"));
  CHECK(at(group, "/metadata/namespace") == "ml");
  CHECK(at(group, "/metadata/labels/tier") == "gold");
  CHECK(canonical(group["spec"]) == canonical(yaml("{minMember: 2, minTaskMember: {main: 2}, queue: gold, "
                                                   "networkTopology: {mode: soft}}")));
  CHECK(rendered.warnings == Has{"queue gold beats team"});

  CHECK(at(render(job, withTemplate("spec: {subGroupPolicy: [{name: a}]}"))["PodGroup"],
           "/spec/minTaskMember") == "(absent)");
  for (const char* bad : {"kind: Pod", "networkTopology: {}", "spec: 3", "[a]", "text",
                          "metadata: {labels: {a: 1}}", "spec: {queue: 3}"}) {
    CHECK(refusal(job, withTemplate(bad)) == Has{"group.yaml:1: "});
  }
  CHECK(refusal(job, {"--scheduler", "volcano", "--queue", "A b"}) == Has{"is not a valid queue"});
}

}  // namespace gangline::test
