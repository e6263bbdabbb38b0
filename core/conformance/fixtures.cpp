#include "conformance/fixtures.hpp"

#include <string>
#include <string_view>

#include "manifest/files.hpp"
#include "manifest/tree.hpp"

namespace gangline::conformance {
namespace {

/// The pods of the fixtures in which only 1 exists at first.
constexpr int manyPods = 37;

constexpr std::string_view usersPod = R"(
metadata:
  labels: {app: fixture, users.example/team: vision}
  annotations: {users.example/note: "yes"}
  finalizers: [users.example/keep]
spec:
  nodeSelector: {users.example/pool: gpu}
  tolerations: [{key: users.example/gpu, operator: Exists}]
  schedulingGates: [{name: users.example/approval}]
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms: [{matchExpressions: [{key: users.example/zone, operator: Exists}]}]
  volumes: [{name: scratch, emptyDir: {}}]
  initContainers: [{name: fetch, image: busybox}]
  containers:
  - name: main
    image: busybox
    env: [{name: MODE, value: train}]
    volumeMounts: [{name: scratch, mountPath: /scratch}]
    resources: {requests: {cpu: 100m, memory: 100Mi}}
)";

Json fixture(const char* apiVersion, const char* kind, const std::string& name, Json spec) {
  return {{"apiVersion", apiVersion},
          {"kind", kind},
          {"metadata",
           {{"name", name},
            {"namespace", "samples"},
            {"labels", {{"users.example/team", "vision"}}},
            {"annotations", {{"users.example/note", "yes"}}}}},
          {"spec", std::move(spec)}};
}

Json with(Json object, const FieldPath& path, Json value) {
  assign(object, path, std::move(value));
  return object;
}

Source sourceOf(const Json& object) { return {"a sample", object.dump()}; }

Source loosePods(const std::string& gang, const Json& pod) {
  Source source{"a sample", ""};
  for (const char* suffix : {"-0", "-1"}) {
    Json one = {{"apiVersion", "v1"}, {"kind", "Pod"}};
    one.update(pod);
    one["metadata"].update({{"name", gang + suffix}, {"namespace", "samples"}});
    source.text += with(one, FieldPath::label("gangline.dev/gang"), gang).dump();
  }
  return source;
}

}  // namespace

std::vector<Source> fixturesFor(const SchedulerTraits& traits) {
  const Json pod = parseSingle({"a sample", std::string(usersPod)}).value;
  const Json run = {{"parallelism", 4}, {"template", with(pod, {"spec", "restartPolicy"}, "Never")}};
  const auto job = [&](const std::string& name) { return fixture("batch/v1", "Job", name, run); };
  const auto service = [&](const char* kind, const char* name, int replicas) {
    const Json selector = {{"matchLabels", {{"app", "sample"}}}};
    return fixture("apps/v1", kind, name,
                   {{"replicas", replicas}, {"selector", selector}, {"template", pod}});
  };
  const Json roles = {{{"name", "coordinator"}, {"template", pod}},
                      {{"name", "worker"}, {"replicas", 5}, {"minAvailable", 3}, {"template", pod}}};
  const Json spark = {{"mode", "cluster"},
                      {"driver", {{"coreRequest", "100m"}}},
                      {"executor", {{"coreRequest", "100m"}, {"instances", manyPods - 1}}}};

  std::vector<Source> sources = {
      sourceOf(job("plain")),
      sourceOf(job("1." + std::string(61, 'x'))),
      sourceOf(with(job("no-namespace"), {"metadata", "namespace"}, nullptr)),
      sourceOf(with(job("spares"), FieldPath::annotation("gangline.dev/min-available"), "2")),
      sourceOf(with(job("suspended"), {"spec", "suspend"}, true)),
      sourceOf(fixture("batch/v1", "CronJob", "nightly",
                       {{"schedule", "@daily"}, {"jobTemplate", {{"spec", run}}}})),
      sourceOf(service("Deployment", "rolling", 3)),
      sourceOf(service("Deployment", "empty", 0)),
      sourceOf(service("StatefulSet", "ordered", manyPods)),
      sourceOf(fixture("sparkoperator.k8s.io/v1beta2", "SparkApplication", "driver-first", spark)),
      sourceOf(fixture("gangline.dev/v1", "Application", "two-roles", {{"roles", roles}})),
      loosePods("loose", pod),
  };
  if (!traits.groupFields.empty()) {
    Json member = pod;
    if (Json* field = reach(member, traits.groupFields.front())) *field = "users-own";
    sources.push_back(loosePods("grouped", member));
  }
  return sources;
}

}  // namespace gangline::conformance
