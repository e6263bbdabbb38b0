// gangline under real Helm and kustomize.

#include <algorithm>

#include "manifest/text.hpp"
#include "support/needs.hpp"
#include "support/shapes.hpp"

namespace gangline::test {
namespace {

Need needsProgram(const char* name) { return {onPath(name), name}; }

/// Runs a program that finds gangline on its PATH, and keeps all of its own files in `home`.
Outcome runAtHome(const TempDir& home, const Words& command) {
  // Through a pipe, as in a CI log: a plugin cannot share Helm's place in a plain file.
  return run(Words{"env", "-i", "HOME=" + home.path(), "GANGLINE_CONFIG=/dev/null",
                   "PATH=" + buildPath("cli") + ":" + environment("PATH"), "bash", "-c",
                   R"(set -o pipefail; { "$@" 2>&1 >&3 | cat >&2; } 3>&1)", "bash"} +
             command);
}

Rendered parsed(const Outcome& outcome) {
  REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
  return {outcome.out, outcome.err, documentsOf(outcome.out)};
}

std::string writeChart(const TempDir& dir) {
  dir.write("chart/Chart.yaml", "{apiVersion: v2, name: demo, version: 0.1.0}");
  dir.write("chart/templates/spark.yaml", replaced(example("spark"), "  namespace: ml\n", ""));
  dir.write("chart/templates/hook.yaml",
            Manifest{.metadata = "annotations: {helm.sh/hook: pre-install}", .name = "migrate"});
  return dir.path("chart");
}

void checkRelease(const Rendered& release) {
  CHECK(at(release["PodGroup"], "/spec/queue") == "team");
  CHECK(at(release["PodGroup"], "/metadata/namespace") == "data");
  CHECK(at(release["SparkApplication"], "/spec/driver/annotations/scheduling.k8s.io~1group-name") ==
        at(release["PodGroup"], "/metadata/name"));
  CHECK(release["Job"].dump() != Has{"gangline"});
}

Words postRendererArgs(const Words& arguments) {
  Words flags;
  for (const auto& argument : arguments) flags.push_back("--post-renderer-args=" + argument);
  return flags;
}

std::string resourceList(const std::string& functionConfig, const std::string& manifest = Manifest{}) {
  Json list = yaml(
      "{apiVersion: config.kubernetes.io/v1, kind: ResourceList, functionConfig: " + functionConfig + "}");
  list["items"].push_back(yaml(manifest));
  return list.dump();
}

}  // namespace

TEST_CASE("Helm 3 runs it as a post-renderer" * needsProgram("helm3")) {
  const TempDir dir;
  const Words helm = {"helm3", "template", "r", writeChart(dir), "--post-renderer", "gangline"};
  checkRelease(parsed(runAtHome(
      dir, helm + postRendererArgs({"render", "--scheduler=volcano", "--queue=team", "--namespace=data"}))));
  const Outcome failed = runAtHome(dir, helm + postRendererArgs({"render", "--scheduler=kueue"}));
  CHECK(failed.status != 0);
  CHECK(failed.err == Has{"there is no queue"});
}

TEST_CASE("Helm 4 runs it as a plugin, and shows what it says" * needsProgram("helm4")) {
  const TempDir dir;
  REQUIRE(runAtHome(dir, {"helm4", "plugin", "install", sourcePath("templates/helm-plugin")}).status == 0);
  const Words helm = {"helm4", "template", "r", writeChart(dir), "--post-renderer", "gangline"};
  const Rendered release = parsed(
      runAtHome(dir, helm + postRendererArgs({"--scheduler=volcano", "--queue=team", "--namespace=data"})));
  checkRelease(release);
  CHECK(release.text != Has{"postrenderer.helm.sh"});
  CHECK(parsed(runAtHome(dir, helm + postRendererArgs({"--scheduler=kai"}))).warnings == Has{"not a gang"});
  const Outcome failed = runAtHome(dir, helm + postRendererArgs({"--scheduler=kueue"}));
  CHECK(failed.status != 0);
  CHECK(failed.err == Has{"there is no queue"});

  for (const char* file : {"spark", "hook"}) dir.write("chart/templates/" + std::string(file) + ".yaml", "");
  CHECK(parsed(runAtHome(dir, helm + postRendererArgs({"--scheduler=kai"}))).objects.empty());
}

TEST_CASE("kustomize runs it as a function" * needsProgram("kustomize")) {
  const TempDir dir;
  dir.write("gangline.yaml", readFile(sourcePath("templates/kustomize/gangline.yaml")));
  dir.write("work.yaml",
            example("ray-cluster") + application({"name: r, replicas: 2"}) +
                std::string(Manifest{.metadata = "annotations: {config.kubernetes.io/local-config: 'true'}",
                                     .name = "local"}));
  dir.write("kustomization.yaml",
            "{resources: [work.yaml], transformers: [gangline.yaml], namespace: prod, namePrefix: a-}");
  const Words build = {"kustomize", "build", "--enable-alpha-plugins", "--enable-exec", dir.path()};
  const Rendered built = parsed(runAtHome(dir, build));
  Words names;
  for (const Json& object : built.objects) {
    CHECK(at(object, "/metadata/namespace") == "prod");
    CHECK(at(object, "/metadata/name").starts_with("a-"));
    names.push_back(at(object, "/kind"));
  }
  std::ranges::sort(names);
  CHECK(join(names, " ") == "Pod Pod PodGroup PodGroup RayCluster Service");
  CHECK(built.text != Has{"config.k"});
  CHECK(built.warnings.empty());

  const TempDir overlay;
  overlay.write("gangline.yaml", readFile(dir.path("gangline.yaml")));
  overlay.write("base.yaml", built.text);
  overlay.write("kustomization.yaml",
                "{resources: [base.yaml], transformers: [gangline.yaml], namePrefix: b-}");
  const Rendered twice = parsed(
      runAtHome(dir, {"kustomize", "build", "--enable-alpha-plugins", "--enable-exec", overlay.path()}));
  CHECK(twice.objects.size() == built.objects.size());
  CHECK(twice.warnings == Has{"run the function only in the last overlay"});

  dir.write("gangline.yaml", replaced(readFile(dir.path("gangline.yaml")), "queue:", "queu:"));
  const Outcome failed = runAtHome(dir, build);
  CHECK(failed.status != 0);
  CHECK(failed.err == Has{R"(functionConfig.spec.queu: unknown key; did you mean "queue"?)"});
}

TEST_CASE("a hook is no gang, even if it was once rendered as one") {
  const std::string hook = Manifest{.metadata = "annotations: {helm.sh/hook: test}"};
  CHECK(render(hook, under("volcano") + Words{"--strict"}).text == hook);
  CHECK(render(replaced(hook, "test", "test, gangline.dev/queue: a"), under("volcano")).warnings ==
        Has{"is a Helm hook"});
  const std::string rendered =
      render(Manifest{.metadata = "annotations: {note: test}"}, under("volcano")).text;
  CHECK(canonical(render(replaced(rendered, "note:", "helm.sh/hook:"), under("volcano")).objects.at(0)) ==
        canonical(yaml(hook)));
}

TEST_CASE("--krm: the functionConfig beats the config file, and loses to the workload and the flags") {
  const TempDir dir;
  const Words krm = {"--krm", "--config", dir.write("c.yaml", "{scheduler: volcano, queue: file}")};
  const auto queueIn = [&](const std::string& input, const Words& flags = {}) {
    const Json list = render(input, krm + flags)["ResourceList"];
    return at(list, "/items/0/spec/queue");
  };
  const std::string typed = "{apiVersion: example.org/v1, kind: Any, spec: {queue: function}}";
  CHECK(queueIn(resourceList("null")) == "file");
  CHECK(queueIn(resourceList(typed)) == "function");
  CHECK(queueIn(resourceList(typed, Manifest{.metadata = "annotations: {gangline.dev/queue: own}"})) ==
        "own");
  CHECK(queueIn(resourceList(typed), {"--queue", "flag"}) == "flag");

  const std::string flat =
      "{apiVersion: v1, kind: ConfigMap, data: {scheduler: yunikorn, "
      "plugins.yunikorn.placeholderTimeoutInSeconds: '77'}}";
  CHECK(render(resourceList(flat), krm).text == Has{"placeholderTimeoutInSeconds=77"});
  CHECK(refusal(resourceList("{kind: Any, scheduler: kai}"), krm) ==
        Has{"functionConfig.scheduler: unknown key"});
  CHECK(refusal(resourceList("{kind: ConfigMap, data: {qeue: a}}"), krm) ==
        Has{"<stdin>:1: functionConfig.data.qeue: unknown key"});
  CHECK(refusal(Manifest{}, krm) == Has{"--krm takes a ResourceList"});
  CHECK(refusal(resourceList(typed), krm + Words{"-o", "json"}) == Has{"--krm"});
}

}  // namespace gangline::test
