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

std::set<std::string> anchorsIn(const std::string& page) {
  std::set<std::string> anchors;
  for (std::string line : split(lowerCase(page), '\n')) {
    if (!line.starts_with('#')) continue;
    std::erase_if(line, [](char letter) { return std::string_view("#.,'`?:").find(letter) != npos; });
    line = trim(line);
    std::ranges::replace(line, ' ', '-');
    anchors.insert(line);
  }
  return anchors;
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

TEST_CASE("the manual's YAML is understood") {
  const TempDir dir;
  const std::string role = "{replicas: 2, template: " + templateOf("1", "1Gi") + "}";
  CHECK(shapeOf(custom("kubeflow.org/v1", "XGBoostJob", "xgbReplicaSpecs: {Worker: " + role + "}"),
                {"--config", dir.write("config.yaml", blocksOf("docs/operators.md", "yaml").front())}) ==
        Has{"2 x (1, 1024Mi)"});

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

TEST_CASE("the manual's links lead somewhere") {
  namespace fs = std::filesystem;
  std::vector<fs::path> pages(fs::directory_iterator(sourcePath("docs")), {});
  pages.emplace_back(sourcePath("README.md"));
  for (const fs::path& page : pages) {
    const std::string text = readFile(page);
    for (auto at = text.find("]("); at != npos; at = text.find("](", at + 1)) {
      const Words link = split(text.substr(at + 2, text.find(')', at) - at - 2), '#');
      if (link.front().starts_with("http") || link.front() == Has{" "}) continue;
      const fs::path target = link.front().empty() ? page : page.parent_path() / link.front();
      CHECK_MESSAGE(
          (fs::exists(target) && (link.size() == 1 || anchorsIn(readFile(target)).contains(link.back()))),
          page, ": ", join(link, "#"));
    }
  }
}

}  // namespace gangline::test
