#include "support/gangline.hpp"

namespace gangline::test {
namespace {

std::string annotated(const std::string& annotations) {
  return Manifest{"Job", "parallelism: 4", "annotations: {" + annotations + "}"};
}

}  // namespace

TEST_CASE("the `scheduler` key of a config selects the plugin") {
  const Words example = {"--config", sourcePath("examples/config/config.yaml")};
  CHECK(at(render(Manifest{}, example)["Job"], "/spec/template/spec/schedulerName") == "yunikorn");
  CHECK(render(Manifest{}, {"--config", sourcePath("templates/config.yaml")}).kinds() == "PodGroup Job");
  CHECK(refusal(Manifest{}, {}) == Has{"Job/w: no scheduler is selected"});
}

TEST_CASE("flags beat the workload, which beats the config") {
  const TempDir dir;
  const Words config = {"--config",
                        dir.write("c.yaml", "{scheduler: volcano, queue: from-config, priorityClass: low}")};
  const std::string native =
      Manifest{.podMetadata = "annotations: {scheduling.volcano.sh/queue-name: from-key}"};
  struct Row {
    std::string input;
    Words flags;
    std::string field;
    std::string value;
    bool warns = false;
  };
  const std::vector<Row> rows = {
      {Manifest{}, {}, "/queue", "from-config"},
      {Manifest{}, {"--queue", "first", "--queue", "from-flag"}, "/queue", "from-flag"},
      {Manifest{}, {"--set", "queue=123"}, "/queue", "123"},
      {native, {}, "/queue", "from-key"},
      {native, {"--queue", "from-flag"}, "/queue", "from-flag", true},
      {annotated("gangline.dev/queue: from-workload"), {}, "/queue", "from-workload"},
      {annotated("gangline.dev/queue: from-workload"),
       {"--set", "queue=from-flag"},
       "/queue",
       "from-flag",
       true},
      {annotated("gangline.dev/scheduler: kueue"), {}, "/scheduler", "kueue"},
      {annotated("gangline.dev/scheduler: kueue"),
       {"--scheduler", "yunikorn"},
       "/scheduler",
       "yunikorn",
       true},
      {annotated("gangline.dev/min-available: main=3"), {}, "/minMember", "3"},
  };
  for (const auto& row : rows) {
    CAPTURE(row.input);
    CHECK(at(explain(row.input, config + row.flags), row.field) == row.value);
    CHECK((render(row.input, config + row.flags).warnings == Has{"is overruled by the flag"}) == row.warns);
  }

  const auto priorities = [&](const std::string& input, const Words& flags) {
    const Rendered rendered = render(input, config + flags);
    return at(rendered["PodGroup"], "/spec/priorityClassName") + " " +
           at(rendered["Job"], "/spec/template/spec/priorityClassName");
  };
  CHECK(priorities(Manifest{}, {}) == "low low");
  CHECK(priorities(annotated("gangline.dev/priority-class: mid"), {}) == "mid mid");
  CHECK(priorities(Manifest{.podSpec = "priorityClassName: mid"}, {}) == "mid mid");
  CHECK(priorities(Manifest{.podSpec = "priorityClassName: mid"}, {"--priority-class", "high"}) ==
        "high high");
}

TEST_CASE("the config's schedulerName is only for the config's scheduler") {
  const TempDir dir;
  const Words config = {"--config", dir.write("c.yaml", "{scheduler: volcano, schedulerName: my-volcano}")};
  CHECK(at(render(Manifest{"Pod"}, config)["Pod"], "/spec/schedulerName") == "my-volcano");
  CHECK(at(render(Manifest{"Pod"}, config + under("yunikorn"))["Pod"], "/spec/schedulerName") == "yunikorn");
}

TEST_CASE("a config's paths are relative to it, and flags add to its lists") {
  const TempDir dir;
  dir.write("etc/pod.yaml", "metadata: {labels: {a: config, b: config}}");
  dir.write("etc/main.yaml", "metadata: {labels: {c: role}}");
  dir.write("etc/group.yaml", "spec: {networkTopology: {mode: soft}}");
  dir.write("etc/plugins/cost-labels.so", readFile(buildPath("examples/plugins/cost-labels.so")));
  const std::string config = dir.write("etc/config.yaml", R"(
scheduler: volcano
steps: [cost-labels]
pluginDirs: [plugins]
podTemplate: pod.yaml
roles: {main: {podTemplate: main.yaml}}
plugins: {volcano: {podGroupTemplate: group.yaml}, cost-labels: {center: config}})");
  const Rendered rendered = render(
      Manifest{"Pod"}, {"--config", config, "--set", "plugins.cost-labels.center=042", "--pod-template",
                        dir.write("flag.yaml", "metadata: {labels: {b: flag, c: flag}}")});
  const Json& labels = rendered["Pod"]["metadata"]["labels"];
  CHECK(at(labels, "/a") + " " + at(labels, "/b") + " " + at(labels, "/c") == "config flag role");
  CHECK(at(labels, "/example.org~1cost-center") == "042");
  CHECK(at(rendered["PodGroup"], "/spec/networkTopology/mode") == "soft");
}

TEST_CASE("the config is found by flag, then environment, then home, and never in the current folder") {
  const TempDir dir;
  dir.write("home/.config/gangline/config.yaml", "{scheduler: volcano, queue: home}");
  const std::string home = "HOME=" + dir.path("home");
  const std::string named =
      "GANGLINE_CONFIG=" + dir.write("named.yaml", "{scheduler: volcano, queue: named}");
  const auto queue = [](const Words& flags, const Words& variables) {
    return at(Json::parse(gangline(Words{"explain", "-o", "json"} + flags, Manifest{}, variables).out),
              "/0/queue");
  };
  CHECK(queue({}, {home}) == "home");
  CHECK(queue({}, {home, named}) == "named");
  CHECK(queue({"--config", dir.write("flag.yaml", "{scheduler: volcano, queue: flag}")}, {home, named}) ==
        "flag");

  for (const char* place :
       {"config.yaml", "gangline.yaml", "gangline/config.yaml", ".config/gangline/config.yaml"}) {
    dir.write(std::string("work/") + place, "broken: [");
  }
  const Words inWork = {
      "env", "-i", "-C", dir.path("work"), "HOME=", "XDG_CONFIG_HOME=.", buildPath("cli/gangline"), "render"};
  CHECK(run(inWork + under("volcano"), Manifest{}).status == 0);
}

TEST_CASE("a bad setting is refused with its place and the nearest key") {
  const TempDir dir;
  const std::vector<std::pair<std::string, std::string>> configs = {
      {"queue: a\nschedular: volcano", "c.yaml:2: schedular: unknown key; did you mean \"scheduler\"?"},
      {"roles:\n  worker: {podtemplate: a}",
       "c.yaml:2: roles.worker.podtemplate: unknown key; did you mean \"podTemplate\"?"},
      {"plugins:\n  volcano:\n    podGroupTemplat: a",
       "c.yaml:3: plugins.volcano.podGroupTemplat: unknown key; did you mean"},
      {"plugins:\n  volcanoo: {a: b}",
       "c.yaml:2: plugins.volcanoo: no such plugin is installed; did you mean \"volcano\"?"},
      {"steps: cost-labels", "steps: must be a list"},
      {"steps: [kueue]", "kueue is a scheduler, not a step"},
      {"queue: no", "queue: must be a string, not false; put it in quotes"},
      {"podTemplate: missing.yaml", "c.yaml:1: podTemplate: cannot read"},
      {"- a", "must be a mapping"},
  };
  for (const auto& row : configs) {
    CHECK(refusal(Manifest{}, under("volcano") + Words{"--config", dir.write("c.yaml", row.first)}) ==
          Has{row.second});
  }
  const std::vector<std::pair<Words, std::string>> flags = {
      {{"--config", dir.path("absent.yaml")}, "cannot read"},
      {{"--set", "queue"}, "write KEY=VALUE"},
      {{"--set", "qeue=a"}, "--set: qeue: unknown key; did you mean \"queue\"?"},
      {{"-n", "Bad"}, "--namespace: \"Bad\" is not a valid name"},
      {{"--priority-class", "a b"}, "is not a valid priority class"},
      {{"--queue", "\xff"}, "--queue: not valid UTF-8"},
      {{"-f", dir.path("absent.yaml")}, "absent.yaml: cannot be read"},
      {{"-o", "xml"}, "see `gangline render --help`"},
      {{"--queu=x"}, R"(did you mean "--queue"?)"},
      {{"--no-such-flag"}, "see `gangline render --help`"},
  };
  for (const auto& row : flags) CHECK(refusal(Manifest{}, under("volcano") + row.first) == Has{row.second});
}

TEST_CASE("a bad annotation is refused") {
  const std::vector<std::pair<std::string, std::string>> rows = {
      {annotated("gangline.dev/minAvailable: '2'"), "did you mean \"gangline.dev/min-available\"?"},
      {annotated("gangline.dev/min-available: '5'"), "from 0 to 4"},
      {annotated("gangline.dev/min-available: 2x"), "from 0 to 4"},
      {annotated("gangline.dev/min-available: worker=2"), "there is no role \"worker\""},
      {annotated("gangline.dev/skip: 'yes'"), "\"yes\" is not allowed"},
      {annotated("gangline.dev/scheduler: ../volcano"),
       R"(Job/w: metadata.annotations["gangline.dev/scheduler"]: "../volcano" is not a plugin's name)"},
      {annotated("gangline.dev/gang: g"), "is a label, not an annotation"},
      {Manifest{.metadata = "labels: {gangline.dev/queue: q}"}, "is an annotation, not a label"},
      {Manifest{"Job", "", "annotations: {gangline.dev/queue: a}", "annotations: {gangline.dev/queue: b}"},
       "make them agree"},
  };
  const TempDir dir;
  for (const auto& row : rows) {
    CHECK(refusal(row.first, {"--config", dir.write("c.yaml", "scheduler: volcano")}) == Has{row.second});
  }
}

}  // namespace gangline::test
