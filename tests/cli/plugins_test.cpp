#include <filesystem>

#include "manifest/text.hpp"
#include "support/gangline.hpp"
#include "system/parallel.hpp"

namespace gangline::test {
namespace {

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
                                {"tests/fixtures/broken.so"}};
  for (const auto& name : shippedSchedulers()) {
    plugins.push_back({"plugins/" + name + ".so", "-f", sourcePath("examples/kinds")});
  }
  const auto all = checked(plugins);
  for (std::size_t i = 0; i < all.size(); ++i) {
    const std::string& file = plugins[i].front();
    INFO(file, all[i].outcome.out, all[i].outcome.err);
    CHECK(all[i].outcome.status == 0);
    CHECK(all[i].with("skip") == (file == Has{"cost-labels"} || file == Has{"yunikorn"} ? "minimum" : ""));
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
      {"bad name", "objects", "that is not a valid name"},
      {"one name", "objects", "another gang's has that name too"},
      {"namespace", "objects", "it is not in the gang's namespace"},
      {"later pods", "minimum", "StatefulSet/ordered: PodGroup.spec.minMember is 37"},
      {"role minimum", "minimum", "SparkApplication/driver-first: metadata.annotations.min is 36"},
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
