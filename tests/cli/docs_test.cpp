#include <algorithm>
#include <filesystem>
#include <set>

#include "kinds/kinds.hpp"
#include "manifest/text.hpp"
#include "support/manual.hpp"
#include "support/shapes.hpp"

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

TEST_CASE("the README's commands work") {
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
}

TEST_CASE("the manual's sessions print what it shows") {
  int commands = 0;
  for (const char* page : {"README.md", "docs/status.md"}) {
    const std::string text = readFile(sourcePath(page));
    for (const auto& line : split(text, '\n')) {
      if (!line.starts_with("$ gangline ")) continue;
      ++commands;
      const std::string shown = between(text, line + "\n", "```");
      const Words words = split(line, ' ');
      CHECK(inCheckout({words.begin() + 2, words.end()}).out == Has{shown.substr(0, shown.rfind("...\n"))});
    }
  }
  CHECK(commands == 3);
}

TEST_CASE("the table of guarantees is what the plugins say") {
  const std::string table =
      outputOf({sourcePath("scripts/guarantees"), "--print", buildPath("cli/gangline")});
  CHECK(table.starts_with("| Workload | " + join(shippedSchedulers(), " | ") + " |\n"));
  CHECK_MESSAGE(between(readFile(sourcePath("docs/schedulers.md")), " -->\n", "<!-- end -->") == table,
                "run scripts/guarantees");

  const Kinds kinds;
  std::set<const Kind*> shown;
  for (const auto& name : exampleNames()) shown.insert(kinds.readerOf(objectsOf(example(name)).front()));
  for (const Kind& kind : kinds.all()) {
    CHECK_MESSAGE((shown.contains(&kind) || kind.name == "DaskWorkerGroup"), kind.name, " has no example");
  }
}

TEST_CASE("the manual's YAML is understood") {
  const TempDir dir;
  const Words blocks = blocksOf("docs/kinds.md", "yaml");
  const std::string role = "{name: a, count: 2, template: " + templateOf("1", "1Gi") + "}";
  CHECK(shapeOf(custom("example.org/v1", "Sweep", "groups: [" + role + "]"),
                {"--config", dir.write("config.yaml", blocks.front())}) == Has{"2 x (1, 1024Mi)"});
  for (const std::string& config : blocks) {
    CHECK_MESSAGE(gangline({"kinds", "--config", dir.write("config.yaml", config)}).err == "", config);
  }

  dir.write("mine.so", "");
  dir.write("mine.yaml", blocksOf("docs/plugins.md", "yaml").front());
  CHECK(refusal(Manifest{"Pod", "", "labels: {example.org/gang: a}"},
                under("volcano") + Words{"--plugin-dir", dir.path()}) == Has{"mine"});
}

TEST_CASE("the manual's pool compiles") {
  const std::string program = replaced(blocksOf("docs/pool.md", "cpp").front(), "\n\ngangline::",
                                       "\n#include <thread>\nvoid example(gangline::Options options, int "
                                       "task, void send(int, std::string)) { gangline::");
  CHECK(run({"g++", "-std=c++20", "-fsyntax-only", "-I", sourcePath("core/include"), "-x", "c++", "-"},
            program + "}")
            .err == "");
}

TEST_CASE("the manual's links lead somewhere") { CHECK(deadLinksIn(sourcePath("")) == ""); }

}  // namespace gangline::test
