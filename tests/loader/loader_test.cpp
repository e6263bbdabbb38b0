#include <filesystem>

#include "support/gangline.hpp"

namespace gangline::test {
namespace {

namespace fs = std::filesystem;

Words fixtures() { return {"--plugin-dir", buildPath("tests/fixtures")}; }

Words answering(const std::string& answer, const std::string& name = "scripted") {
  return {"--step", name, "--set", "plugins." + name + ".answer=" + answer};
}

std::string setting(const std::string& path, const std::string& value, const std::string& more = "") {
  return R"({"edits": [{"role": "main", "path": ")" + path + R"(", "value": )" + value + more + "}]}";
}

}  // namespace

TEST_CASE("a .so dropped into any plugin folder is used, with objects before and after the pods") {
  const TempDir dir;
  const std::string plugin = readFile(buildPath("examples/plugins/my-scheduler.so"));
  dir.write("home/.local/share/gangline/plugins/mine.so", plugin);
  const std::string folder = dir.path("home/.local/share/gangline/plugins");
  const std::vector<std::pair<Words, Words>> ways = {
      {{"--plugin-dir", folder}, {}},
      {{}, {"GANGLINE_PLUGIN_PATH=/nowhere::" + folder}},
      {{"--set", "pluginDirs=" + folder}, {}},
      {{}, {"HOME=" + dir.path("home")}},
  };
  for (const auto& way : ways) {
    const Outcome outcome = gangline(Words{"render", "--scheduler", "mine"} + way.first,
                                     Manifest{"Job", "parallelism: 3"}, way.second);
    const Rendered rendered{outcome.out, outcome.err, documentsOf(outcome.out)};
    REQUIRE(rendered.kinds() == "Gang Job PodDisruptionBudget");
    CHECK(at(rendered["Gang"], "/spec/size") == "3");
    CHECK(at(rendered["Job"], "/spec/template/spec/schedulerName") == "my-scheduler");
    CHECK(at(rendered["PodDisruptionBudget"], "/metadata/namespace") == "ml");
  }
  const Words flags = {"--scheduler", "mine", "--plugin-dir", folder};
  CHECK(render(render(Manifest{}, flags).text, under("kueue")).kinds() == "Job");
  CHECK(render("", flags + Words{"-f", sourcePath("examples/loose-pods.yaml")}).kinds() ==
        "Gang Pod Pod PodDisruptionBudget");
}

TEST_CASE("the first folder wins, and only selected plugins are loaded") {
  const TempDir dir;
  dir.write("a/volcano.so", readFile(buildPath("examples/plugins/my-scheduler.so")));
  dir.write("a/broken.so", "not a library");
  dir.write("a/broken.yaml", "{description: Never loaded, keys: [example.org/*]}");
  dir.write("a/garbled.so", "");
  dir.write("a/garbled.yaml", "keys: [");
  const Words folder = {"--plugin-dir", dir.path("a")};
  CHECK(render(Manifest{}, under("volcano") + folder).kinds() == "Gang Job PodDisruptionBudget");
  CHECK(refusal(Manifest{.podMetadata = "labels: {example.org/x: a}"}, under("kueue") + folder) ==
        Has{"belongs to broken"});

  const Outcome list = gangline(Words{"plugins", "list"} + folder);
  CHECK(list.status == 0);
  for (const char* part :
       {"Never loaded", "shadowed", "garbled.yaml:1: not valid YAML", "kueue.so", "yunikorn.so"}) {
    CHECK(list.out == Has{part});
  }
  CHECK(at(Json::parse(gangline(Words{"plugins", "list", "-o", "json"} + folder).out), "/0/name") ==
        "broken");
}

TEST_CASE("an unknown plugin lists those found and the folders searched") {
  const std::string error = refusal("", {"--scheduler", "volcan", "--plugin-dir", "/nowhere"});
  for (const char* part :
       {"did you mean \"volcano\"?",
        "found: coscheduling, kai, koordinator, kube-batch, kubernetes, kueue, volcano, yunikorn",
        "/nowhere, "}) {
    CHECK(error == Has{part});
  }
  CHECK(refusal("", {"--scheduler", buildPath("plugins/volcano.so")}) == Has{"is not a plugin's name"});
}

TEST_CASE("a plugin that anyone may write to is refused") {
  for (const char* exposed : {"real/mine.so", "real", "links"}) {
    const TempDir dir;
    fs::create_directory(dir.path("links"));
    fs::create_symlink(dir.write("real/mine.so", readFile(buildPath("plugins/volcano.so"))),
                       dir.path("links/mine.so"));
    const Words flags = {"--scheduler", "mine", "--plugin-dir", dir.path("links")};
    CHECK(render(Manifest{}, flags).kinds() == "PodGroup Job");
    fs::permissions(dir.path(exposed), fs::perms::others_write, fs::perm_options::add);
    CHECK(refusal(Manifest{}, flags) == Has{"chmod o-w " + dir.path(exposed)});
  }
}

TEST_CASE("a file that is no usable plugin is named") {
  const TempDir dir;
  const std::string whole = readFile(buildPath("plugins/volcano.so"));
  const std::vector<std::pair<std::string, std::string>> rows = {
      {"", "cannot be loaded as a plugin"},
      {std::string(4096, 'x'), "cannot be loaded as a plugin"},
      {whole.substr(0, 100), "the file is cut short"},
      {whole.substr(0, whole.size() / 2), "the file is cut short"},
      {readFile(buildPath("tests/fixtures/unrelated.so")), "not a gangline plugin"},
      {readFile(buildPath("tests/fixtures/too-new.so")), "needs plugin ABI 99"},
  };
  for (const auto& row : rows) {
    const std::string file = dir.write("bad.so", row.first);
    CHECK(refusal(Manifest{}, {"--scheduler", "bad", "--plugin-dir", dir.path()}, 1) ==
          Has{file + ": " + row.second});
  }
}

TEST_CASE("a plugin that throws or answers nonsense is named") {
  const Words throwing = under("volcano") + fixtures() + Words{"--step", "throwing"};
  CHECK(refusal(Manifest{}, throwing, 1) ==
        Has{"Job/w: plugin throwing (" + buildPath("tests/fixtures/throwing.so") +
            ") failed in `plan`: out of order"});
  CHECK(refusal(Manifest{"Pod"}, throwing, 1) == Has{"not a std::exception"});

  const std::vector<std::pair<std::string, std::string>> rows = {
      {"throw", "threw an exception in `plan`: boom"},
      {"null pointer", "null or oversized"},
      {"", "not valid JSON"},
      {"[]", "not a JSON object"},
      {std::string(5000, '['), "nested more than"},
      {R"({"edits": 3})", "edits: must be a list"},
      {R"({"edits": [null]})", "must be a JSON Pointer"},
      {R"({"edits": [{"role": "nobody", "path": "/spec/x"}]})", "there is no role \"nobody\""},
      {R"({"edits": [{"path": "/spec/parallelism", "value": 9}]})", "only a label or an annotation"},
      {R"({"before": [{"apiVersion": "v1", "kind": "ConfigMap"}]})", "before[0].metadata.name: is required"},
      {R"({"guarantee": {"level": "best"}})", "\"best\" is not allowed"},
      {setting("/metadata/name", "\"x\""), "must be a label, an annotation"},
      {setting("/spec", "null"), "must be a label, an annotation"},
      {setting("/metadata/labels/a", "1"), "must be a string"},
      {setting("/metadata/labels/a", "\"b c\""), "not a valid label value"},
      {setting("/metadata/labels/gangline.dev~1gang", "\"x\""), "gangline's own key"},
      {setting("/metadata/labels/a", "\"b\"", R"(, "pods": {"first": 0})"), "share a template"},
      {setting("/spec/containers/7/image", "\"x\""), "cannot be written"},
      {setting("/spec/restartPolicy/x", "1"), "cannot be written"},
      {setting("/spec/containers/0/resources/limits/cpu", "\"lots\""), "is not a quantity"},
  };
  for (const auto& row : rows) {
    const std::string error = refusal(Manifest{}, under("volcano") + fixtures() + answering(row.first), 1);
    CHECK(error == Has{row.second});
    CHECK(error == Has{"scripted"});
  }
  const auto withStatus = [](const std::string& status) {
    return under("volcano") + fixtures() + answering(R"({"message": "no\u001b"})") +
           Words{"--set", "plugins.scripted.status=" + status};
  };
  CHECK(refusal(Manifest{}, withStatus("1"), 1) == Has{"does not support `plan`"});
  CHECK(refusal(Manifest{}, withStatus("2"), 2) == Has{"Job/w: scripted: no\\u001b"});
  CHECK(refusal(Manifest{}, withStatus("77"), 1) == Has{"failed in `plan`"});
}

TEST_CASE("the request has the documented shape") {
  const Words flags = under("volcano") + fixtures() + Words{"--step", "scripted",
                                                            "--set",  "plugins.scripted.echo=true",
                                                            "--set",  R"(plugins.scripted.extra.a\.b=1)",
                                                            "--set",  "plugins.scripted.extra.c=2"};
  Json request = render(Manifest{"StatefulSet", "replicas: 3"}, flags)["Echo"]["request"];
  CHECK(at(request, "/gang/roles/0/pod/spec/containers/0/image") == "busybox");
  CHECK(at(request, "/gang/group") == at(request, "/gang/roles/0/pod" + labelAt("gangline.dev/group")));
  request["gang"].erase("group");
  request["gang"]["roles"][0].erase("pod");
  CHECK(canonical(request) == canonical(yaml(R"(
options: {echo: true, extra: {a.b: "1", c: "2"}}
gang:
  {apiVersion: apps/v1, kind: StatefulSet, name: w, namespace: ml, userGroup: null, elastic: false, mayRestart: false,
   schedulerName: volcano, queue: team,
   groupApiVersion: "", priorityClass: "", lifetime: service, suspended: false, separatePods: false, selectorKeys: [app],
   workload: {metadata: {name: w, namespace: ml}}, minResources: {cpu: "3"},
   roles: [{name: main, replicas: 3, minAvailable: 3, firstWave: 1, standby: 0, variants: [], requests: {cpu: "1"}}]})")));
}

TEST_CASE("steps run in order, the scheduler last, and a clash names both") {
  const TempDir dir;
  for (const char* name : {"one.so", "two.so"}) {
    dir.write(name, readFile(buildPath("tests/fixtures/scripted.so")));
  }
  const auto both = [&](const std::string& one, const std::string& two) {
    return render(Manifest{"Pod"}, Words{"--scheduler", "coscheduling", "--plugin-dir", dir.path()} +
                                       answering(one, "one") + answering(two, "two"));
  };
  const std::string tier = "/metadata/labels/tier";
  const std::string byDefault = R"(, "mode": "default")";

  const Rendered clash = both(setting(tier, "\"a\""), setting(tier, "\"b\""));
  CHECK(at(clash["Pod"], tier) == "b");
  CHECK(clash.warnings == Has{R"(one wrote "a" to metadata.labels.tier, and two replaced it with "b")"});
  CHECK(both(setting("/spec/nodeSelector", R"({"a": "1"})"), setting("/spec/nodeSelector/a", "null"))
            .warnings == Has{"two replaced it"});
  CHECK(both(setting("/spec/nodeSelector", R"({"a": "1"})"), setting("/spec/nodeSelector/b", "\"2\""))
            .warnings.empty());
  CHECK(both(setting(tier, "\"a\""), setting(tier, "\"a\"")).warnings.empty());
  CHECK(at(both(setting(tier, "\"a\""), setting(tier, "\"b\"", byDefault))["Pod"], tier) == "a");
  CHECK(both(setting(tier, "\"a\"", byDefault), setting(tier, "\"b\"")).warnings.empty());

  const std::string sidecar =
      setting("/spec/containers/-", R"({"name": "side", "resources": {"limits": {"cpu": 2}}})");
  CHECK(at(both(sidecar, sidecar)["PodGroup"], "/spec/minResources/cpu") == "3");
}

}  // namespace gangline::test
