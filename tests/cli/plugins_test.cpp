#include <filesystem>

#include "manifest/text.hpp"
#include "support/gangline.hpp"
#include "support/needs.hpp"
#include "system/parallel.hpp"

namespace gangline::test {
namespace {

Need needsGo() { return {onPath("go"), "go on PATH"}; }

struct Verdicts {
  Outcome outcome;

  /// The names of the checks with that result.
  [[nodiscard]] std::string with(const std::string& result) const {
    Words names;
    const Json report = Json::parse(outcome.out);
    for (const Json& check : report.at("checks")) {
      if (check["result"] == result) names.push_back(check["name"]);
    }
    return join(names, " ");
  }
};

/// Each is a file in the build folder, and flags. They mostly wait, so several run at once.
std::vector<Verdicts> checked(const std::vector<Words>& plugins) {
  std::vector<Verdicts> all(plugins.size());
  forEachOnThreads(all.size(), 3, [&](std::size_t i) {
    Words words = plugins[i];
    words.front() = buildPath(words.front());
    all[i] = {gangline(Words{"plugins", "check", "-o", "json"} + words)};
  });
  return all;
}

}  // namespace

TEST_CASE("plugins check: the shipped plugins and the examples pass") {
  std::vector<Words> plugins = {{"examples/plugins/cost-labels.so"},
                                {"examples/plugins/my-scheduler.so"},
                                {"tests/fixtures/broken.so"},
                                {"tests/fixtures/annotating.so"},
                                {"tests/fixtures/annotating.so", "--set", "plugins.annotating.byRole=true"}};
  for (const auto& name : shippedSchedulers()) {
    plugins.push_back({"plugins/" + name + ".so", "-f", sourcePath("examples/kinds")});
  }
  const auto all = checked(plugins);
  for (std::size_t i = 0; i < all.size(); ++i) {
    const std::string& file = plugins[i].front();
    INFO(file, all[i].outcome.out, all[i].outcome.err);
    CHECK(all[i].outcome.status == 0);
    if (!file.starts_with("plugins/")) continue;
    CHECK(all[i].with("skip") == (file == Has{"kueue"} ? "minimum schema" : "schema"));
  }
}

TEST_CASE("plugins check: each fault fails its check") {
  struct Case {
    std::string fault;
    std::string check;
    std::string finding;
  };
  const std::vector<Case> cases = {
      {"crash", "answers", "the process was ended by signal 6"},
      {"print", "answers", "it prints to standard output"},
      {"refuse", "answers", "it refuses every sample"},
      {"one role", "answers", "failed in `plan`: two roles"},
      {"clock", "deterministic", "its answers differ at edits"},
      {"append", "stable", "it changes metadata.annotations.note again"},
      {"shared", "threads", "beside other calls, its answer differs"},
      {"bad name", "objects group", "that is not a valid name"},
      {"one name", "objects group", "another gang's has that name too"},
      {"namespace", "objects", "it is not in the gang's namespace"},
      {"no key", "group", "to name their group in metadata.labels.group, but found no such key"},
      {"no scheduler", "group", "expected the schedulerName broken on the pods of role main, but found none"},
      {"other group", "group", "which the pods of role main name, but found plain-"},
      {"no group", "group minimum", "which the pods of role main name, but found none"},
      {"later pods", "minimum",
       "StatefulSet/ordered: expected at most 1, since no more pods exist until those run, but found 37 in "
       "spec.minMember"},
      {"role minimum", "minimum", "but found 36 in min of pods of executor"},
      {"one too many", "minimum", "Job/plain: expected at most 4, since no more pods exist, but found 5"},
      {"minimum of one", "minimum", "Job/plain: expected a minimum of 4, since it says `whole`, but found 1"},
      {"whole", "guarantee",
       "36 of its 37 pods come later and nothing holds nodes for them, but found `whole`"},
      {"replace list", "preserving", "it removes spec.tolerations"},
      {"remove", "preserving", "it removes spec.nodeSelector"},
      {"second group", "preserving", "it adds a PodGroup beside the user's"},
  };
  std::vector<Words> plugins;
  plugins.reserve(cases.size());
  for (const Case& one : cases) {
    plugins.push_back({"tests/fixtures/broken.so", "--set", "plugins.broken.fault=" + one.fault});
  }
  const auto all = checked(plugins);
  for (std::size_t i = 0; i < all.size(); ++i) {
    INFO(cases[i].fault, all[i].outcome.out, all[i].outcome.err);
    CHECK(all[i].outcome.status == 1);
    CHECK(all[i].outcome.out == Has{cases[i].finding});
    // A clock fails others too, whenever it ticks.
    CHECK(all[i].with("fail") == Has{cases[i].check});
    if (cases[i].fault != "clock") CHECK(all[i].with("fail") == cases[i].check);
  }
}

TEST_CASE("plugins check: a group of later pods may not be linked to the first") {
  const Outcome outcome =
      gangline({"plugins", "check", buildPath("tests/fixtures/annotating.so"), "--set",
                "plugins.annotating.byRole=true", "--set", "plugins.annotating.linksAll=true"});
  CHECK(outcome.status == 1);
  CHECK(outcome.out == Has{"-executor, whose pods come only later, but found a link to it"});
  CHECK(outcome.out == Has{"See docs/plugins.md#groups"});
}

TEST_CASE("plugins check: roles that share a group may not each state their own minimum") {
  const Outcome outcome = gangline({"plugins", "check", buildPath("tests/fixtures/annotating.so"), "--set",
                                    "plugins.annotating.splits=true"});
  CHECK(outcome.out ==
        Has{"Application/two-roles: expected a minimum of 4, since it says `whole`, but found 3"});
}

TEST_CASE("plugins check: a field that the CRD lacks") {
  const TempDir dir;
  const std::string crd = dir.write("crd.yaml", R"(
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: podgroups.example.org}
spec:
  group: example.org
  names: {kind: PodGroup}
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec: {type: object, properties: {minMember: {type: integer}, minResources: {type: object}}})");
  const std::string asText = dir.write("text.yaml", replaced(readFile(crd), "integer", "string"));
  const auto all = checked({{"tests/fixtures/broken.so", "-f", crd},
                            {"tests/fixtures/broken.so", "-f", crd, "--set", "plugins.broken.fault=misspelt"},
                            {"tests/fixtures/broken.so", "-f", asText}});
  CHECK(all[0].with("pass") == Has{"schema"});
  CHECK(all[1].with("fail") == "schema");
  CHECK(all[1].outcome.out == Has{R"(but found spec.minResource; did you mean \"minResources\"?)"});
  CHECK(all[2].outcome.out == Has{"expected the type string in spec.minMember"});
}

TEST_CASE("plugins check: the shipped plugins' objects suit their schedulers' CRDs" * needsUpstream()) {
  std::vector<Words> plugins;
  for (const std::string name : {"coscheduling", "kai", "volcano"}) {
    plugins.push_back({"plugins/" + name + ".so", "-f", upstream() / "crds" / name});
  }
  for (const Verdicts& verdicts : checked(plugins))
    CHECK_MESSAGE(verdicts.with("pass") == Has{"schema"}, verdicts.outcome.out);
}

TEST_CASE("plugins check: a wrong NAME.yaml") {
  const TempDir dir;
  std::filesystem::copy(buildPath("plugins/coscheduling.so"), dir.path("mine.so"));
  const std::string right = readFile(sourcePath("plugins/coscheduling/coscheduling.yaml"));
  struct Row {
    std::string from, to, finding;
  };
  for (const Row& row : std::vector<Row>{
           {"[scheduler-plugins-scheduler]", "[mine]",
            "expected scheduler-plugins-scheduler in `schedulerNames`, but found [mine]"},
           {"\nkeys: [scheduling.x", "\nkeys: [scheduling.y",
            "expected scheduling.x-k8s.io/pod-group in `keys`"},
           {"groupKeys: [scheduling.x", "groupKeys: [scheduling.y", "in `groupKeys`"},
           {"[PodGroup.", "[Gang.", "expected PodGroup.scheduling.x-k8s.io in `addedKinds`"},
           {"addedKinds", "addedKind", R"(did you mean \"addedKinds\"?)"},
       }) {
    dir.write("mine.yaml", replaced(right, row.from, row.to));
    const Verdicts verdicts{gangline({"plugins", "check", "-o", "json", dir.path("mine.so")})};
    CHECK(verdicts.with("fail") == "marks");
    CHECK(verdicts.outcome.out == Has{row.finding});
  }
}

TEST_CASE("plugins new: a plugin in Go builds, passes the check and renders" * needsGo()) {
  const TempDir dir;
  outputOf(Words{"env", "-C", dir.path()} + ganglineCommand({"plugins", "new", "acme", "--language", "go"}));
  outputOf({"env", "-C", dir.path("acme"), "go", "build", "-buildvcs=false", "-buildmode=c-shared", "-o",
            "acme.so"});
  const Verdicts verdicts{gangline({"plugins", "check", "-o", "json", dir.path("acme/acme.so")})};
  CHECK_MESSAGE(verdicts.outcome.status == 0, verdicts.outcome.out);
  CHECK(verdicts.with("skip") == "schema");
  const Rendered rendered = render(Manifest{.spec = "parallelism: 3"},
                                   {"--scheduler", "acme", "--plugin-dir", dir.path("acme"), "--strict"});
  CHECK(at(rendered["PodGroup"], "/spec") == R"({"minMember":3,"minResources":{"cpu":"3"}})");
}

TEST_CASE("SDK: a workload states an option in its own annotation, and quantities add up exactly") {
  const Words flags = {"--scheduler",  "annotating",
                       "--plugin-dir", buildPath("tests/fixtures"),
                       "--set",        "plugins.annotating.wait=5"};
  const auto job = [](const std::string& annotations) {
    return Manifest{.spec = "parallelism: 3", .metadata = "annotations: {" + annotations + "}"};
  };
  const auto written = [&](const std::string& annotations, const std::string& key) {
    return at(render(job(annotations), flags)["Job"], "/spec/template" + annotationAt("example.org/" + key));
  };
  CHECK(written("", "timeout") == "10");
  CHECK(written("example.org/wait: '7'", "timeout") == "14");
  CHECK(written("example.org/by-role: 'true'", "resources") == R"({"cpu":"3250m"})");
  CHECK(refusal(job("example.org/wait: 7s"), flags) ==
        Has{R"(example.org/wait must be a whole number, not "7s")"});
  CHECK(refusal(job("example.org/wait: '0'"), flags) == Has{"example.org/wait: must be 1 or more"});
  CHECK(refusal(job("example.org/by-role: 'on'"), flags) == Has{"must be true or false"});
}

TEST_CASE("plugins check: what is no plugin, or would not outlast this release") {
  const Outcome unrelated = gangline({"plugins", "check", buildPath("tests/fixtures/unrelated.so")});
  CHECK(unrelated.status == 1);
  CHECK(unrelated.out == Has{"not a gangline plugin"});
  CHECK(unrelated.out == Has{"SKIP  threads        it has planned no gang"});
  CHECK(gangline({"plugins", "check", "volcano"}).err == Has{"pass the path of a NAME.so"});

  const TempDir dir;
  const std::string eager = replaced(readFile(sourcePath("tests/fixtures/plain.c")),
                                     R"(strcmp(operation, "plan") != 0)", "!operation");
  outputOf({"gcc", "-shared", "-fPIC", "-I", sourcePath("core/include"), dir.write("eager.c", eager), "-o",
            dir.path("eager.so")});
  CHECK(Verdicts{gangline({"plugins", "check", "-o", "json", dir.path("eager.so")})}.with("fail") ==
        "future");
}

TEST_CASE("plugins new: a bad or taken name writes nothing") {
  const TempDir dir;
  dir.write("taken/mine", "mine");
  for (const auto& [name, message] :
       std::vector<std::pair<std::string, std::string>>{{"../up", "cannot be a plugin's name"},
                                                        {"My", "cannot be a plugin's name"},
                                                        {"test", "try my-test"},
                                                        {"taken", "taken: exists"}}) {
    const Outcome outcome = run(Words{"env", "-C", dir.path()} + ganglineCommand({"plugins", "new", name}));
    CHECK(outcome.err == Has{message});
    CHECK(outcome.status == 2);
  }
  CHECK(outputOf({"find", dir.path(), "-mindepth", "1", "-printf", "%P "}) == "taken taken/mine ");
}

}  // namespace gangline::test
