#include <algorithm>

#include "manifest/text.hpp"
#include "support/gangline.hpp"

namespace gangline::test {
namespace {

std::string between(const std::string& text, const std::string& start, const std::string& end) {
  const auto first = text.find(start);
  REQUIRE(first != std::string::npos);
  const std::string rest = text.substr(first + start.size());
  return rest.substr(0, rest.find(end));
}

Outcome inCheckout(const Words& arguments) {
  return run(
      Words{"env", "-i", "-C", sourcePath(""), "GANGLINE_CONFIG=/dev/null", buildPath("cli/gangline")} +
      arguments);
}

}  // namespace

TEST_CASE("the README's commands work, and print what it shows") {
  const std::string readme = readFile(sourcePath("README.md"));
  int commands = 0;
  for (const auto& line : split(readme, '\n')) {
    if (!line.starts_with("scripts/run ")) continue;
    ++commands;
    Words words = split(line.substr(line.find(' ') + 1), ' ');
    std::ranges::replace(words, "build/test/examples/plugins", buildPath("examples/plugins"));
    const Outcome outcome = inCheckout(words + Words{"--strict"});
    CHECK_MESSAGE(outcome.out == Has{"schedulerName"}, line, outcome.err);
  }
  CHECK(commands == 4);
  const std::string command = between(readme, "$ gangline ", "\n");
  CHECK(inCheckout(split(command, ' ')).out == Has{between(readme, "$ gangline " + command + "\n", "...")});
}

TEST_CASE("the table of guarantees is what the plugins say") {
  const std::string page = readFile(sourcePath("docs/schedulers.md"));
  const std::vector<std::pair<std::string, std::string>> workloads = {
      {"Job", Manifest{"Job", "parallelism: 2"}},
      {"CronJob", Manifest{"CronJob", "parallelism: 2"}},
      {"Deployment", Manifest{"Deployment", "replicas: 2"}},
      {"ReplicaSet", Manifest{"ReplicaSet", "replicas: 2"}},
      {"StatefulSet, Parallel", Manifest{"StatefulSet", "replicas: 2, podManagementPolicy: Parallel"}},
      {"StatefulSet, OrderedReady", Manifest{"StatefulSet", "replicas: 2"}},
      {"Pods", readFile(sourcePath("examples/loose-pods.yaml"))},
      {"Application", application({"name: r, replicas: 2"})},
  };
  for (const auto& workload : workloads) {
    Words cells = {workload.first};
    for (const auto& scheduler : shippedSchedulers()) {
      cells.push_back(at(explain(workload.second, under(scheduler)), "/guarantee"));
    }
    CHECK_MESSAGE((page == Has{"| " + join(cells, " | ") + " |"}), join(cells));
  }
}

TEST_CASE("the plugin in the manual builds on its own, and is used") {
  const TempDir dir;
  const std::string source =
      dir.write("team.cpp", between(readFile(sourcePath("docs/plugins.md")), "```cpp\n", "```"));
  outputOf({"g++", "-std=c++20", "-shared", "-fPIC", "-fvisibility=hidden", "-I", sourcePath("core/include"),
            source, "-o", dir.path("team.so")});
  const Rendered rendered =
      render(Manifest{"Pod"}, under("volcano") + Words{"--step", "team", "--plugin-dir", dir.path()});
  CHECK(at(rendered["Pod"], labelAt("example.org/team")) == "vision");
}

}  // namespace gangline::test
