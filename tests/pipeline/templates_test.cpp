#include "support/gangline.hpp"

namespace gangline::test {
namespace {

class Templates {
 public:
  /// The flag for a new file with this text.
  Words flag(const std::string& text, const std::string& role = "") {
    return {"--pod-template",
            (role.empty() ? "" : role + "=") + dir_.write("t" + std::to_string(++count_) + ".yaml", text)};
  }

 private:
  TempDir dir_;
  int count_ = 0;
};

}  // namespace

TEST_CASE("the gang is sized after the template: 2 pods overridden from 1 CPU to 4 ask for 8") {
  const Rendered rendered =
      render(Manifest{"Job", "parallelism: 2"},
             under("coscheduling") +
                 Templates().flag("spec: {containers: [{name: main, resources: {requests: {cpu: 4}}}]}"));
  CHECK(at(rendered["PodGroup"], "/spec/minResources/cpu") == "8");
}

TEST_CASE("a template may be a Pod, a PodTemplate or bare, and never renames a pod") {
  Templates files;
  const std::string body =
      "metadata: {name: other, namespace: other, labels: {a: b}}, spec: {nodeSelector: {c: d}}";
  for (const auto& text :
       Words{"{" + body + "}", "{apiVersion: v1, kind: Pod, " + body + "}",
             "{apiVersion: v1, kind: PodTemplate, metadata: {name: t}, template: {" + body + "}}"}) {
    const Json pod = render(Manifest{"Pod"}, Words{"--scheduler", "none"} + files.flag(text))["Pod"];
    CHECK(at(pod, "/metadata/name") == "w");
    CHECK(at(pod, "/metadata/namespace") == "ml");
    CHECK(at(pod, "/metadata/labels") == R"({"a":"b"})");
    CHECK(at(pod, "/spec/nodeSelector/c") == "d");
  }
}

TEST_CASE("`scheduler: none` with a template reaches a scheduler that has no plugin") {
  const Words flags = {"--scheduler", "none", "--pod-template",
                       sourcePath("templates/pod/own-scheduler.yaml")};
  const Rendered rendered = render(Manifest{.podSpec = "schedulerName: volcano"}, flags);
  CHECK(rendered.kinds() == "Job");
  CHECK(at(rendered["Job"], "/spec/template/spec/schedulerName") == "my-scheduler");
  CHECK(rendered.warnings.empty());
  CHECK(render(Manifest{}, {"--scheduler", "none"}).text == std::string(Manifest{}));
}

TEST_CASE("a role's template comes after the common one") {
  Templates files;
  const Words flags = under("volcano") + files.flag("metadata: {labels: {tier: gpu}}", "b") +
                      files.flag("metadata: {labels: {tier: any}}");
  const Rendered rendered = render(application({"name: a", "name: b"}), flags);
  CHECK(at(rendered.objects[2], "/metadata/labels/tier") == "any");
  CHECK(at(rendered.objects[3], "/metadata/labels/tier") == "gpu");
  CHECK(rendered.warnings.empty());
  CHECK(render(Manifest{}, under("volcano") + files.flag("spec: {}", "mian")).warnings ==
        Has{"no workload has a role \"mian\"; did you mean \"main\"?"});
}

TEST_CASE("a template beats a plugin's defaults, but not the keys that join the gang") {
  Templates files;
  const Rendered rendered =
      render(Manifest{}, under("volcano") + Words{"--priority-class", "low"} + files.flag(R"(
metadata: {annotations: {scheduling.volcano.sh/queue-name: gold, scheduling.k8s.io/group-name: other}}
spec: {schedulerName: my-volcano, priorityClassName: high})"));
  const Json& pod = rendered["Job"]["spec"]["template"];
  CHECK(at(pod, "/spec/schedulerName") == "my-volcano");
  CHECK(at(pod, "/spec/priorityClassName") == "high");
  CHECK(at(rendered["PodGroup"], "/spec/priorityClassName") == "high");
  CHECK(at(rendered["PodGroup"], "/spec/queue") == "gold");
  CHECK(at(pod, annotationAt("scheduling.k8s.io/group-name")) == at(rendered["PodGroup"], "/metadata/name"));
  CHECK(rendered.warnings == Has{"are a gang only if that is volcano"});
  CHECK(rendered.warnings == Has{"t1.yaml wrote \"other\""});

  const Rendered queued =
      render(Manifest{}, Words{"--scheduler", "kueue"} +
                             files.flag("metadata: {labels: {kueue.x-k8s.io/queue-name: gold}}"));
  CHECK(at(queued["Job"], labelAt("kueue.x-k8s.io/queue-name")) == "gold");
  CHECK(render(Manifest{}, under("volcano") + files.flag("spec: {schedulerName: default-scheduler}"))
            .warnings == Has{"not a gang: the pods of role main have schedulerName \"default-scheduler\""});
}

TEST_CASE("a bad template is refused, and blamed") {
  const std::vector<std::pair<std::string, std::string>> rows = {
      {"spec:\n  containers:\n  - name: main\n    resources: {limits: {cpu: x}}",
       "t1.yaml:4: spec.containers[0].resources.limits.cpu"},
      {"spec: {containers: [{name: mainn, tty: true}]}",
       R"(has no container "mainn"; to add it, give it an image; to change one, did you mean "main"?)"},
      {"spec: {containers: [{name: main, $patch: delete}]}", "needs at least one container"},
      {"metadata: {labels: {a: 'b c'}}", "is not a valid label"},
      {"metadata: {labels: {app: other}}", "template changes this label, but the selector matches it"},
      {"kind: Deployment", "is not allowed"},
      {"spec: {template: {spec: {}}}", "is a pod, not a workload"},
      {"metadata: {annotations: {gangline.dev/queue: q}}", "put it on the workload"},
      {"nodeSelector: {a: b}", "nodeSelector: unknown key"},
      {"spec: {}\n---\nspec: {}", "t1.yaml:3: a second document"},
      {"# nothing", "the pod template is empty"},
  };
  for (const auto& row : rows) {
    CHECK(refusal(Manifest{"Deployment"}, under("volcano") + Templates().flag(row.first)) == Has{row.second});
  }
}

}  // namespace gangline::test
