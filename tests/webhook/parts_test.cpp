// The webhook's parts that need no cluster.

#include <atomic>
#include <future>

#include "engines/properties.hpp"
#include "kinds/kinds.hpp"
#include "support/shapes.hpp"
#include "system/work_queue.hpp"
#include "webhook/patch_cache.hpp"
#include "webhook/role_match.hpp"

namespace gangline::test {
namespace {

using namespace webhook;
using namespace std::chrono_literals;

}  // namespace

TEST_CASE("a properties file is read as java.util.Properties describes it") {
  const Json read = readJavaProperties(
      "#comment\n  ! another\nTruth = Beauty\nfruits   apple, \\\n     pear\r\ncheeses\n"
      "a\\:b\\ c:k8s\\://x\\\\\ntab=\\t\nTruth:last\nend=\\");
  CHECK(canonical(read) == canonical({{"Truth", "last"},
                                      {"fruits", "apple, pear"},
                                      {"cheeses", ""},
                                      {"a:b c", "k8s://x\\"},
                                      {"tab", "\t"},
                                      {"end", ""}}));
}

TEST_CASE("a PodPatch does to a sibling what was done to the first pod, and to no pod that differs there") {
  const auto pod = [](const std::string& env, const std::string& rest) {
    return yaml("{metadata: {labels: {role: a}}, spec: {containers: [{name: m, env: [" + env + "]}], " +
                rest + "}}");
  };
  const PodPatch podPatch(
      pod("{name: ID, value: '1'}", "schedulerName: old, hostname: h"),
      pod("{name: A}, {name: B}, {name: ID, value: '1'}, {name: Z}", "schedulerName: new"), {"role"});
  Json sibling = pod("{name: ID, value: '2'}", "schedulerName: old, hostname: h");
  REQUIRE(podPatch.suits(sibling));
  podPatch.applyTo(sibling);
  CHECK(canonical(sibling) ==
        canonical(pod("{name: A}, {name: B}, {name: ID, value: '2'}, {name: Z}", "schedulerName: new")));

  CHECK_FALSE(podPatch.suits(pod("{name: ID}", "schedulerName: other, hostname: h")));
  CHECK_FALSE(podPatch.suits(pod("{name: B}", "schedulerName: old, hostname: h")));
  Json otherRole = pod("{name: ID}", "schedulerName: old, hostname: h");
  otherRole["metadata"]["labels"]["role"] = "b";
  CHECK_FALSE(podPatch.suits(otherRole));
}

TEST_CASE("a cached patch adds a gate while its gang is not ready") {
  const Json pod = yaml("{spec: {hostname: h, tolerations: [{key: b}]}}");
  const std::string changed = "{spec: {schedulerName: s, tolerations: [{key: a}, {key: b}]";
  const Json ready = yaml(changed + "}}");
  const Json gated = yaml(changed + ", schedulingGates: [{name: gangline.dev/sizing}]}}");
  const GangKey gang{{"batch", "Job", "ml", "w"}, "w-1"};
  PatchCache cache;
  const auto patched = [&] { return canonical(cache.patched("siblings", pod).value_or(Json())); };

  cache.add("siblings", PodPatch(pod, ready), gang, "four pods", false);
  CHECK(patched() == canonical(gated));
  CHECK_FALSE(cache.patched("others", pod));
  CHECK_FALSE(cache.patched("siblings", yaml("{spec: {hostname: other}}")));
  cache.setReady(gang, cache.serial() - 1, true);
  cache.setReady({gang.workload, "w-2"}, cache.serial(), true);
  CHECK(patched() == canonical(gated));
  cache.setReady(gang, cache.serial(), true);
  cache.forget(gang, "four pods");
  CHECK(patched() == canonical(ready));
  cache.setReady(gang, cache.serial(), false);
  CHECK(patched() == canonical(gated));
  cache.forget(gang, "two pods");
  CHECK_FALSE(cache.patched("siblings", pod));
}

TEST_CASE("the patch of a pod without siblings is given to no other pod") {
  const Json pod = yaml(Manifest{"Pod"});
  const std::string key = patchKeyOf(pod, {});
  PatchCache cache;
  cache.add(key, PodPatch(pod, pod), {}, "");
  CHECK_FALSE(cache.patched(key, pod));
}

TEST_CASE("a pod's role is told by the labels that its operator gives it") {
  const Kinds kinds;
  struct Case {
    std::string example;
    std::string labels;
    std::string role;
  };
  for (const auto& [name, labels, role] : std::vector<Case>{
           {"ray-job", "ray.io/node-type: head, ray.io/group: headgroup", "head"},
           {"ray-job", "job-name: w", "submitter"},
           {"spark", "spark-role: executor", "executor"},
           {"flink-standalone", "component: taskmanager", "taskmanager"},
           {"kubeflow-mpi", "training.kubeflow.org/job-role: launcher", "launcher"},
           {"kubeflow-pytorch", "training.kubeflow.org/replica-type: evaluator", ""},
       }) {
    CAPTURE(labels);
    const Json object = yaml(example(name));
    const Workload workload = kinds.read({object, {}});
    Json pod = yaml("{metadata: {labels: {" + labels + "}}}");
    if (role == "submitter") pod["spec"] = workload.gang.roles.back().pods.front()["spec"];
    const auto match = matchRole(workload, pod);
    CHECK((match ? workload.gang.roles[match->role].name : "") == role);
  }
  const Json twins = yaml(custom("kubeflow.org/v1", "TFJob",
                                 "tfReplicaSpecs: {PS: {template: " + templateOf("1", "1Gi") +
                                     "}, Worker: {template: " + templateOf("1", "1Gi") + "}}"));
  CHECK(errorOf([&] { matchRole(kinds.read({twins, {}}), Json::object()); }) ==
        Has{"nothing tells the pods of role ps from those of worker"});
}

TEST_CASE("a work queue keeps each key's jobs in order, and holds up no other key") {
  std::promise<void> otherKey;
  std::string order;
  {
    WorkQueue queue(2, 3);
    CHECK(queue.post("a", [&] {
      order += otherKey.get_future().wait_for(1min) == std::future_status::ready ? "1" : "?";
    }));
    CHECK(queue.post("a", [&] { order += "2"; }));
    CHECK(queue.post("b", [&] { otherKey.set_value(); }));
  }
  CHECK(order == "12");
}

}  // namespace gangline::test
