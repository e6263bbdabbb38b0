#include "support/gangline.hpp"

namespace gangline::test {
namespace {

Json podOf(const Manifest& manifest, const Words& flags = {}) {
  return render(manifest, under("yunikorn") + flags)[manifest.kind]["spec"]["template"];
}

Json taskGroupsOf(const Json& pod) {
  return Json::parse(at(pod, annotationAt("yunikorn.apache.org/task-groups")));
}
std::string parametersOf(const Json& pod) {
  return at(pod, annotationAt("yunikorn.apache.org/schedulingPolicyParameters"));
}

std::string requiredRule(const std::string& sort, const std::string& selector) {
  return "affinity: {" + sort +
         ": {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: host, labelSelector: " +
         selector + "}]}}";
}

}  // namespace

TEST_CASE("YuniKorn: every pod describes all roles, and names its own") {
  const Rendered rendered = render(application({"name: driver", "name: worker, replicas: 3, minAvailable: 2",
                                                "name: extra, minAvailable: 0"}),
                                   under("yunikorn"));
  CHECK(rendered.kinds() == "Service Pod Pod Pod Pod Pod");
  const Words taskGroups = {"driver", "worker", "worker", "worker", "(absent)"};
  for (std::size_t i = 0; i < taskGroups.size(); ++i) {
    const Json& pod = rendered.objects[i + 1];
    CHECK(at(pod, "/spec/schedulerName") == "yunikorn");
    CHECK(at(pod, labelAt("yunikorn.apache.org/queue")) == "team");
    CHECK(at(pod, labelAt("yunikorn.apache.org/app-id")) ==
          at(rendered["Service"], labelAt("gangline.dev/group")));
    CHECK(at(pod, annotationAt("yunikorn.apache.org/task-group-name")) == taskGroups[i]);
    CHECK(parametersOf(pod) == "placeholderTimeoutInSeconds=900 gangSchedulingStyle=Hard");
    CHECK(canonical(taskGroupsOf(pod)) ==
          canonical(yaml("[{name: driver, minMember: 1, minResource: {cpu: '1'}}, {name: worker, minMember: "
                         "2, minResource: {cpu: '1'}}]")));
  }
}

TEST_CASE("YuniKorn: placeholders get the pod's placement") {
  const std::string placement =
      "nodeSelector: {gpu: a}, tolerations: [{key: gpu, operator: Exists}], "
      "topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, labelSelector: {matchLabels: {app: "
      "db}}}], " +
      requiredRule("podAffinity", "{matchLabels: {app: db}}");
  CHECK(canonical(taskGroupsOf(podOf({.podSpec = placement}))[0]) ==
        canonical(yaml("{name: main, minMember: 1, minResource: {cpu: '1'}, " + placement + "}")));
}

TEST_CASE("YuniKorn: rules among a gang's own pods are aimed at its placeholders") {
  const std::string rules = "/affinity/podAntiAffinity/requiredDuringSchedulingIgnoredDuringExecution";
  for (const std::string& selector :
       Words{"{matchLabels: {app: w}}", "{matchExpressions: [{key: app, operator: Exists}]}",
             "{matchLabels: {batch.kubernetes.io/job-name: w}}", "{}"}) {
    CAPTURE(selector);
    const Json pod =
        podOf({.podMetadata = "labels: {app: w}", .podSpec = requiredRule("podAntiAffinity", selector)});
    const Json group = taskGroupsOf(pod)[0];
    REQUIRE(group["labels"].size() == 1);
    const std::string standIn = at(group, "/labels/gangline.dev~1placeholder-for");
    CHECK(at(group, rules + "/1/labelSelector") ==
          R"({"matchExpressions":[{"key":"gangline.dev/placeholder-for","operator":"In","values":[")" +
              standIn + "\"]}]}");
    CHECK(at(group, rules + "/0/labelSelector/matchExpressions/[key=gangline.dev~1group]") ==
          R"({"key":"gangline.dev/group","operator":"NotIn","values":[")" +
              at(pod, labelAt("gangline.dev/group")) + "\"]}");
    CHECK(canonical(pod["spec"]["affinity"]) ==
          canonical(yaml(requiredRule("podAntiAffinity", selector))["affinity"]));
  }
  const Json spread = taskGroupsOf(
      podOf({.kind = "Deployment",
             .podSpec = "topologySpreadConstraints: [{labelSelector: {matchLabels: {app: w}}}]"}));
  CHECK(at(spread, "/0/topologySpreadConstraints/0/labelSelector/matchExpressions/0/key") ==
        "gangline.dev/placeholder-for");
  CHECK(at(spread, "/0/labels/app") == "(absent)");
}

TEST_CASE("YuniKorn: style and timeout") {
  const Words soft = {"--set", "plugins.yunikorn.gangSchedulingStyle=Soft"};
  const Words minute = {"--set", "plugins.yunikorn.placeholderTimeoutInSeconds=60"};
  CHECK(parametersOf(podOf({}, soft + minute)) == "placeholderTimeoutInSeconds=60 gangSchedulingStyle=Soft");
  CHECK(parametersOf(podOf({"Deployment"})) ==
        "placeholderTimeoutInSeconds=315360000 gangSchedulingStyle=Hard");
  const std::string own =
      "annotations: {yunikorn.apache.org/schedulingPolicyParameters: placeholderTimeoutInSeconds=5}";
  CHECK(parametersOf(podOf({.podMetadata = own}, minute)) ==
        "placeholderTimeoutInSeconds=5 gangSchedulingStyle=Hard");
  CHECK(refusal(Manifest{.podMetadata = "annotations: {yunikorn.apache.org/task-groups: '[]'}"},
                under("yunikorn")) == Has{"task-groups would be replaced"});
  CHECK(render(Manifest{"Deployment"}, under("yunikorn") + minute).warnings == Has{"wait for ever"});

  CHECK(
      refusal(Manifest{}, under("yunikorn") + Words{"--set", "plugins.yunikorn.gangSchedulingStyle=hard"}) ==
      Has{"did you mean \"Hard\"?"});
  CHECK(refusal("", under("yunikorn") + Words{"--set", "plugins.yunikorn.placeholderTimeoutInSeconds=0"}) ==
        Has{"--set: plugins.yunikorn.placeholderTimeoutInSeconds: must be 1 or more"});
  CHECK(refusal(Manifest{}, {"--scheduler", "yunikorn", "--queue", "root.a:b"}) ==
        Has{"is not a valid queue"});
}

TEST_CASE("YuniKorn: the guarantee says when there is no gang") {
  const std::string ownId = "labels: {applicationId: mine}";
  const std::vector<std::pair<std::string, std::string>> rows = {
      {Manifest{}, "whole"},
      {Manifest{"StatefulSet", "replicas: 3"}, "whole"},
      {Manifest{.podMetadata = ownId}, "whole"},
      {Manifest{"CronJob"}, "none: all runs have one application id"},
      {Manifest{.podMetadata = "annotations: {yunikorn.apache.org/schedulingPolicyParameters: "
                               "gangSchedulingStyle=Soft}"},
       "none: with the Soft style"},
      {Manifest{.podMetadata = "labels: {applicationId: My_App}"}, "none: placeholders cannot be named"},
      {Manifest{.podMetadata = ownId + ", annotations: {yunikorn.apache.org/task-groups: '[]'}"},
       "none: the task groups are your own"},
      {std::string(Manifest{.podMetadata = ownId}) + std::string(Manifest{.podMetadata = ownId, .name = "b"}),
       "none: other workloads"},
  };
  for (const auto& row : rows) {
    const Json plan = explain(row.first, under("yunikorn"));
    CHECK(at(plan, "/guarantee") + ": " + at(plan, "/reason") == Has{row.second});
  }
  std::string anywhere = Manifest{};
  anywhere.erase(anywhere.find(", namespace: ml"), 15);
  CHECK(render(anywhere, under("yunikorn")).warnings == Has{"cluster-wide"});
  CHECK(render(anywhere, under("yunikorn") + Words{"-n", "ml"}).warnings.empty());
}

}  // namespace gangline::test
