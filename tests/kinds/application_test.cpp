#include <filesystem>

#include "support/gangline.hpp"

namespace gangline::test {

TEST_CASE("an Application becomes a Service and named pods") {
  const Rendered rendered =
      render(application({"name: coordinator", "name: worker, replicas: 2, slots: 3"}), under("volcano"));
  CHECK(rendered.kinds() == "Service PodGroup Pod Pod Pod");
  CHECK(
      at(rendered["Service"], "/spec") ==
      R"({"clusterIP":"None","publishNotReadyAddresses":true,"selector":{"gangline.dev/application":"w"}})");
  CHECK(at(rendered["PodGroup"], "/spec/minTaskMember") == R"({"coordinator":1,"worker":2})");

  const Json& pod = rendered.objects.back();
  CHECK(at(pod, "/metadata/name") == "w-worker-1");
  CHECK(at(pod, "/metadata/namespace") == "ml");
  CHECK(at(pod, labelAt("gangline.dev/gang")) == "w");
  CHECK(at(pod, labelAt("gangline.dev/application")) == "w");
  CHECK(at(pod, labelAt("gangline.dev/role")) == "worker");
  CHECK(at(pod, "/spec/hostname") == "w-worker-1");
  CHECK(at(pod, "/spec/subdomain") == "w");
  CHECK(at(pod, "/spec/restartPolicy") == "Never");
  CHECK(canonical(pod["spec"]["containers"][0]["env"]) ==
        canonical(yaml("[{name: GANGLINE_ROLE, value: worker}, {name: GANGLINE_INDEX, value: '1'}, {name: "
                       "GANGLINE_PARALLELISM, value: '6'}]")));

  CHECK(render(rendered.text, under("kueue")).warnings == Has{"is gangline's output for volcano"});
  CHECK(render(application({"name: a", "name: idle, replicas: 0"}), {"--scheduler", "none"}).kinds() ==
        "Service Pod");
}

TEST_CASE("an Application's labels and annotations reach its pods and Service") {
  std::string input = application({"name: r"});
  input.insert(input.find("name: w"),
               "labels: {team: a}, annotations: {note: b, gangline.dev/queue: team}, ");
  const Rendered rendered = render(input, under("volcano"));
  for (const char* kind : {"Pod", "Service"}) {
    CHECK(at(rendered[kind], labelAt("team")) + at(rendered[kind], annotationAt("note")) == "ab");
    CHECK(at(rendered[kind], annotationAt("gangline.dev/queue")) == "(absent)");
    CHECK(at(rendered[kind], annotationAt("gangline.dev/applied")) ==
          Has{R"("for":"Application.gangline.dev/w")"});
  }
  const std::string mine = "apiVersion: v1\nkind: Service\nmetadata: {name: w, namespace: ml}\n";
  CHECK(render(mine + input, under("volcano")).warnings == Has{"adds Service/w, and there is another"});
}

TEST_CASE("parallelism, replicas and standby") {
  struct Row {
    std::string role;
    int replicas, minAvailable, standby, parallelism;
    bool warns = false;
  };
  const std::string keep = ", deriveParallelismFromReplicas: false";
  const std::vector<Row> rows = {
      {"slots: 2", 1, 1, 0, 2},
      {"parallelism: 5, slots: 2", 3, 3, 0, 5},
      {"replicas: 4, minAvailable: 3", 4, 3, 0, 4},
      {"replicas: 4, slots: 2, parallelism: 8", 4, 4, 0, 8},
      {"replicas: 4, slots: 2, parallelism: 5", 4, 4, 0, 8, true},
      {"replicas: 4, slots: 2, parallelism: 9", 4, 4, 0, 8, true},
      {"replicas: 4, slots: 2, parallelism: 5" + keep, 4, 3, 1, 5},
      {"replicas: 4, slots: 2, parallelism: 8" + keep, 4, 4, 0, 8},
      {"replicas: 4, slots: 2, parallelism: 0" + keep, 4, 4, 0, 8},
      {"replicas: 4, parallelism: 3, minAvailable: 2" + keep, 4, 2, 1, 3},
  };
  for (const auto& row : rows) {
    CAPTURE(row.role);
    const std::string input = application({"name: r, " + row.role});
    const Rendered rendered = render(input, under("coscheduling"));
    CHECK(static_cast<int>(rendered.objects.size()) == 2 + row.replicas);
    CHECK(rendered["PodGroup"]["spec"]["minMember"] == row.minAvailable);
    CHECK(at(rendered["PodGroup"], "/spec/minResources/cpu") == std::to_string(row.minAvailable));
    CHECK(at(rendered.objects.back(), "/spec/containers/0/env/[name=GANGLINE_PARALLELISM]/value") ==
          std::to_string(row.parallelism));
    CHECK((rendered.warnings == Has{"deriveParallelismFromReplicas: false"}) == row.warns);
    CHECK(explain(input, under("volcano"))["roles"][0]["standby"] == row.standby);
  }
}

TEST_CASE("a bad Application is refused") {
  const std::string keep = ", deriveParallelismFromReplicas: false";
  const std::vector<std::pair<Words, std::string>> rows = {
      {{"name: r, replicas: 2, slots: 2, parallelism: 5" + keep},
       "<stdin>:7: Application/w: spec.roles[0].parallelism: 5 is above replicas 2 x slots 2"},
      {{"name: r, replicas: 4, parallelism: 2, minAvailable: 3" + keep},
       "minAvailable: must be a whole number from 0 to 2"},
      {{"name: r, replicas: 2, minAvailable: 3"}, "from 0 to 2"},
      {{"name: r, slots: 0"}, "slots: must be a whole number from 1"},
      {{"name: r, replica: 2"}, "unknown key; did you mean \"replicas\"?"},
      {{"name: r, scale: {min: 2, max: 10}"}, "outside 2 to 10"},
      {{"name: r, scale: {min: 1, max: 0}"}, "scale.max: must be"},
      {{"name: r", "name: r"}, "spec.roles[1].name: two roles are called"},
      {{"name: Worker"}, "is not a valid name"},
      {{"replicas: 1"}, "name: is required"},
      {{"name: " + std::string(60, 'r')}, "too long for a host name"},
      {{"name: a, replicas: 15000", "name: b, replicas: 15000"}, "more than 20000 pods"},
      {Words(101, "name: r"), "more than 100"},
      {{}, "needs at least one role"},
  };
  for (const auto& row : rows) CHECK(refusal(application(row.first), under("volcano")) == Has{row.second});
}

TEST_CASE("templateFile is read from the manifest's folder, and no other") {
  const TempDir dir;
  const std::string pod =
      "spec: {containers: [{name: main, image: old, env: [{name: A, value: $(GANGLINE_INDEX)}]}]}";
  dir.write("app/pods/base.yaml", pod);
  dir.write("outside.yaml", pod);
  std::filesystem::create_symlink(dir.path("outside.yaml"), dir.path("app/link.yaml"));
  const auto naming = [&](const std::string& file) {
    return under("volcano") +
           Words{"-f", dir.write("app/app.yaml", application({"name: r, templateFile: " + file}))};
  };

  const Rendered rendered = render("", naming("pods/base.yaml"));
  CHECK(at(rendered["Pod"], "/spec/containers/0/image") == "busybox");
  CHECK(at(rendered["Pod"], "/spec/containers/0/env/3/name") == "A");
  for (const std::string& file : Words{"../outside.yaml", dir.path("outside.yaml"), "link.yaml"}) {
    CHECK(refusal("", naming(file)) == Has{"is outside the manifest's folder"});
  }
  CHECK(refusal("", naming("missing.yaml")) ==
        Has{"app.yaml:7: Application/w: spec.roles[0].templateFile: cannot read"});
}

TEST_CASE("an Application whose pods would fill the memory is refused") {
  const std::string large =
      replaced(application({"name: r, replicas: 20000"}), "busybox", std::string(20'000, 'x'));
  CHECK(refusal(large, under("volcano")) ==
        Has{"spec.roles[0]: the Application's pods come to more than 256 MiB"});
}

}  // namespace gangline::test
