#include <array>
#include <set>

#include "gangline/names.hpp"
#include "support/gangline.hpp"
#include "support/shapes.hpp"

namespace gangline::test {
namespace {

std::string meaning(const Rendered& rendered) { return canonical(Json(rendered.objects)); }

std::string groupOf(const std::string& input, const Words& flags = {}) {
  return at(explain(input, under("volcano") + flags), "/group");
}

std::string unnamed(const std::string& manifest) {
  return replaced(manifest, "name: w, namespace", "generateName: w-, namespace");
}

}  // namespace

TEST_CASE("switching schedulers leaves nothing of the earlier one, for any kind") {
  for (const char* kind : {"Job", "CronJob", "Deployment", "StatefulSet", "Pod"}) {
    const Manifest manifest{
        .kind = kind, .podMetadata = "labels: {app: w}", .podSpec = "schedulerName: default-scheduler"};
    for (const auto& first : shippedSchedulers()) {
      const std::string once = render(manifest, under(first) + Words{"--priority-class", "high"}).text;
      for (const auto& second : shippedSchedulers() + Words{"none"}) {
        INFO(std::string(kind), " from ", first, " to ", second);
        CHECK(meaning(render(once, under(second))) == meaning(render(manifest, under(second))));
      }
    }
  }
}

TEST_CASE("an operator's workload goes through every scheduler, and comes back as it was") {
  for (const auto& name : operatorExamples() + Words{"flink-native"}) {
    std::string text = example(name);
    for (const auto& scheduler : shippedSchedulers()) {
      INFO(name, " under ", scheduler);
      const Words flags = under(scheduler) + Words{"--priority-class", "high", "--pod-template",
                                                   sourcePath("templates/pod/gpu-nodes.yaml")};
      const Rendered rendered = render(text, flags);
      CHECK(meaning(rendered) == meaning(render(example(name), flags)));
      text = rendered.text;
    }
    CHECK(canonical(render(text, {"--scheduler", "none"}).objects.at(0)) == canonical(yaml(example(name))));
  }
}

TEST_CASE("an edit within an operator's list of roles is followed") {
  const std::vector<std::array<std::string, 3>> rows = {
      {"ray-cluster", "maxReplicas: 3\n    rayStartParams",
       "maxReplicas: 3\n    numOfHosts: 2\n    rayStartParams"},
      {"jobset", "parallelism: 3", "parallelism: 2"}};
  for (const auto& [name, from, to] : rows) {
    const std::string once = render(example(name), under("volcano")).text;
    CHECK(once.find(R"("schedulerName":"volcano:)") != std::string::npos);
    CHECK(meaning(render(replaced(once, from, to), under("kai"))) ==
          meaning(render(replaced(example(name), from, to), under("kai"))));
  }
}

TEST_CASE("an edit to rendered output is followed") {
  const Manifest job{"Job", "parallelism: 2"};
  const std::string once = render(job, under("volcano")).text;
  CHECK(meaning(render(replaced(once, "parallelism: 2", "parallelism: 5"), under("volcano"))) ==
        meaning(render(Manifest{"Job", "parallelism: 5"}, under("volcano"))));
  CHECK(at(render(once, {"--scheduler", "volcano", "--queue", "new"})["PodGroup"], "/spec/queue") == "new");

  const Rendered renamed = render(replaced(once, "{name: w,", "{name: v,"), under("volcano"));
  CHECK(at(renamed["PodGroup"], "/metadata/name").starts_with("v-"));

  const std::string requeued =
      replaced(render(job, under("kueue")).text, "queue-name: team", "queue-name: mine");
  CHECK(at(render(requeued, {"--scheduler", "kueue"})["Job"], labelAt("kueue.x-k8s.io/queue-name")) ==
        "mine");

  const Rendered skipped =
      render(replaced(once, "{gangline.dev/applied", "{gangline.dev/skip: 'true', gangline.dev/applied"),
             under("volcano"));
  CHECK(meaning(skipped) == canonical(Json(documentsOf(Manifest{
                                "Job", "parallelism: 2", "annotations: {gangline.dev/skip: 'true'}"}))));
}

TEST_CASE("a template is taken back whole, around the user's later edits") {
  const TempDir dir;
  const Manifest job{.podSpec =
                         "nodeSelector: {a: b}, volumes: [{name: v, emptyDir: {}}, {name: gone}], "
                         "tolerations: [{key: old}]"};
  const Words patch = {"--scheduler", "none", "--pod-template", dir.write("t.yaml", R"(
metadata: {finalizers: [example.org/f]}
spec:
  nodeSelector: {a: null}
  tolerations: [{key: new}]
  volumes: [{name: v, emptyDir: {medium: Memory}}]
  initContainers: [{name: init, image: i}]
  containers: [{name: side, image: s}, {name: main, env: [{name: A, value: b}], resources: {requests: {cpu: 3}}}])")};
  const std::string edited = replaced(render(job, patch).text, "image: busybox", "image: mine");
  CHECK(meaning(render(edited, {"--scheduler", "none"})) ==
        canonical(Json(documentsOf(replaced(job, "image: busybox", "image: mine")))));
}

TEST_CASE("a record in the first format is understood") {
  // The sums are the first six digits of fingerprint("\"volcano\"") and fingerprint("\"main\"").
  const std::string record = R"({"v":1,"scheduler":"volcano","group":"old","wrote":{"spec":{"template":{)"
                             R"("metadata":[{"annotations":{"volcano.sh/task-spec":"volcano:36690c"}}],)"
                             R"("spec":{"schedulerName":["volcano:128305","default-scheduler"]}}}}})";
  const std::string stored =
      "apiVersion: scheduling.volcano.sh/v1beta1\nkind: PodGroup\nmetadata: {name: old, annotations: "
      R"({gangline.dev/applied: '{"v":1,"scheduler":"volcano","group":"old","createdBy":"volcano"}'}})"
      "\n" +
      std::string(Manifest{"Job", "", "annotations: {gangline.dev/applied: '" + record + "'}",
                           "annotations: {volcano.sh/task-spec: main}", "schedulerName: volcano"});
  CHECK(meaning(render(stored, {"--scheduler", "none"})) ==
        canonical(Json(documentsOf(Manifest{.podSpec = "schedulerName: default-scheduler"}))));

  const auto recorded = [](const std::string& text) {
    return Manifest{.metadata = "annotations: {gangline.dev/applied: '" + text + "'}"};
  };
  CHECK(refusal(recorded(R"({"v":2})"), under("volcano")) == Has{"upgrade gangline"});
  for (const char* damaged :
       {"", "{", "[]", R"({"v":"1"})", R"({"v":1,"wrote":3})", R"({"v":1,"wrote":{"spec":7}})"}) {
    CHECK(refusal(recorded(damaged), under("volcano")) == Has{"is damaged"});
  }
}

TEST_CASE("gangline's objects stay when their workload is not in the input") {
  const std::string text = render(Manifest{}, under("volcano")).text;
  const std::string group = text.substr(0, text.find("---"));
  CHECK(render(group + std::string(Manifest{.name = "other"}), under("kueue")).text.starts_with(group));

  // A copy of the rendered Job carries its record, but the original still needs the PodGroup.
  const std::string copy =
      replaced(text.substr(group.size()), "{name: w,", "{name: v, labels: {copy: 'yes'},");
  CHECK(render(text + copy, under("volcano") + Words{"-l", "copy"}).kinds() == "PodGroup Job PodGroup Job");
}

TEST_CASE("group names are short, stable, and differ wherever workloads do") {
  const std::string stem(100, 'x');
  const std::string job = Manifest{};
  const Words names = {
      groupOf(job),
      groupOf(job, {"--run-id", "1"}),
      groupOf(job, {"--run-id", "2"}),
      groupOf(unnamed(job)),
      groupOf(replaced(job, "namespace: ml", "namespace: other")),
      groupOf(Manifest{"Deployment"}),
      groupOf(Manifest{"Pod"}),
      groupOf(Manifest{"Pod", "", "labels: {gangline.dev/gang: w}"}),
      groupOf(Manifest{.name = stem + "a"}),
      groupOf(Manifest{.name = stem + "b"}),
      groupOf(Manifest{.name = "a.b"}),
      groupOf(Manifest{.name = "a-b"}),
  };
  CHECK(std::set(names.begin(), names.end()).size() == names.size());
  for (const auto& name : names) CHECK_MESSAGE(isDnsLabel(name), name);
  // Stored manifests hold these names, so the recipe in docs/workloads.md may never change.
  CHECK(names[0] == "w-" + fingerprint("batch/Job/ml/w//", 10));
  CHECK(groupOf(Manifest{"Job", "parallelism: 7"}) == names[0]);
  CHECK(isLabelValue(
      at(render(Manifest{.name = stem}, under("volcano"))["PodGroup"], labelAt("gangline.dev/gang"))));

  const Rendered twins = render(unnamed(job) + unnamed(job), under("volcano"));
  CHECK(at(twins.objects[0], "/metadata/name") != at(twins.objects[2], "/metadata/name"));
  CHECK(twins.warnings == Has{"--run-id"});
  CHECK(render(unnamed(job), under("volcano") + Words{"--run-id", "1"}).warnings.empty());
  CHECK(render(job + job, under("volcano")).warnings == Has{"is in the input twice"});
}

TEST_CASE("the namespace comes from the manifest or -n, and is never invented") {
  const std::string anywhere = replaced(Manifest{}, ", namespace: ml", "");
  CHECK(render(anywhere, under("volcano")).text != Has{"namespace"});
  for (const auto& object : render(anywhere, under("volcano") + Words{"-n", "dev"}).objects) {
    CHECK(at(object, "/metadata/namespace") == "dev");
  }
  const std::string inDev = render(anywhere, under("volcano") + Words{"-n", "dev"}).text;
  CHECK(at(render(inDev, under("volcano"))["PodGroup"], "/metadata/namespace") == "dev");
  CHECK(at(render(inDev, under("volcano") + Words{"-n", "prod"})["PodGroup"], "/metadata/namespace") ==
        "prod");
  const Rendered own = render(Manifest{}, under("volcano") + Words{"-n", "dev"});
  CHECK(at(own["PodGroup"], "/metadata/namespace") == "ml");
  CHECK(own.warnings == Has{"stays \"ml\""});
}

}  // namespace gangline::test
