#include <algorithm>
#include <set>

#include "kinds/kinds.hpp"
#include "manifest/text.hpp"
#include "support/gangline.hpp"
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
  for (const Kind& kind : kinds.all()) CHECK_MESSAGE(shown.contains(&kind), kind.name, " has no example");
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
