#include "support/gangline.hpp"

namespace gangline::test {

TEST_CASE("explain shows the roles, the arithmetic, the steps and the guarantee") {
  const Manifest job{
      .spec = "parallelism: 8, completions: 3",
      .podSpec = "initContainers: [{name: setup, resources: {limits: {cpu: 2}}}], overhead: {cpu: 100m}"};
  const Outcome outcome = gangline(Words{"explain"} + under("volcano"), job);
  CHECK(outcome.status == 0);
  for (const char* part :
       {"Job/w in ml",
        "guarantee  whole: ", "role main: 3 pods, 3 needed (parallelism is 8; completions caps it at 3)",
        "at least  init container setup  cpu 2 (cpu from limits)",
        "=         one pod               cpu 2100m", "x         3 pods                cpu 6300m",
        "step volcano:", "adds  PodGroup/w-", "spec.schedulerName = volcano"}) {
    CHECK(outcome.out == Has{part});
  }

  const Json plan = explain(job, under("volcano"));
  for (const auto& [field, value] :
       std::vector<std::pair<std::string, std::string>>{{"/kind", "Job"},
                                                        {"/name", "w"},
                                                        {"/guarantee", "whole"},
                                                        {"/minMember", "3"},
                                                        {"/total", R"({"cpu":"6300m"})"},
                                                        {"/roles/0/name", "main"},
                                                        {"/roles/0/replicas", "3"},
                                                        {"/roles/0/minAvailable", "3"},
                                                        {"/roles/0/requests", R"({"cpu":"2100m"})"}}) {
    CHECK(at(plan, field) == value);
  }
}

TEST_CASE("text from a manifest is printed as text") {
  const Manifest odd{.podSpec = R"(containers: [{name: "a\e[2J"}])"};
  const Outcome outcome = gangline(Words{"explain"} + under("volcano"), odd);
  CHECK(outcome.out == Has{"a\\u001b[2J"});
  CHECK(outcome.out != Has{"\x1b"});
  CHECK(refusal(Manifest{.name = R"("\e[2J")"}, under("volcano")) != Has{"\x1b"});
}

TEST_CASE("--strict turns a warning into exit 2 with no output") {
  CHECK(refusal(Manifest{"Deployment"}, under("kueue") + Words{"--strict"}) == Has{"not a gang"});
  CHECK(render(Manifest{}, under("kueue") + Words{"--strict"}).kinds() == "Job");
}

TEST_CASE("a warning that many workloads share is counted") {
  std::string input;
  for (int i = 0; i < 50; ++i) input += Manifest{.kind = "Deployment", .name = "d" + std::to_string(i)};
  CHECK(render(input, under("kueue")).warnings == Has{"and 45 more: not a gang"});
}

TEST_CASE("usage and exit codes") {
  CHECK(gangline({"--version"}).out.starts_with("gangline "));
  CHECK(gangline({"render", "--help"}).status == 0);
  CHECK(gangline({"get"}).err == Has{R"(did you mean "status"?)"});
  CHECK(gangline({"-n", "ml", "status"}).err == Has{"flags go after the command"});
  for (const Words& words : std::vector<Words>{{}, {"plugins"}, {"rendr"}}) {
    const Outcome outcome = gangline(words);
    CHECK(outcome.status == 2);
    CHECK(outcome.out.empty());
  }
  const Outcome full = run({"sh", "-c", R"("$0" render --config /dev/null --scheduler volcano >/dev/full)",
                            buildPath("cli/gangline")},
                           Manifest{});
  CHECK(full.status == 1);
  CHECK(full.err == Has{"cannot write the output"});
}

}  // namespace gangline::test
