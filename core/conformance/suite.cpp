#include "conformance/suite.hpp"

#include <cstdio>

#include "conformance/behaviour.hpp"
#include "conformance/groups.hpp"
#include "conformance/marks.hpp"
#include "conformance/outcome.hpp"
#include "conformance/schema.hpp"
#include "loader/plugin_folders.hpp"
#include "manifest/text.hpp"
#include "system/subprocess.hpp"

namespace gangline::conformance {
namespace {

namespace fs = std::filesystem;

fs::path vetted(const fs::path& file) {
  if (file.extension() != ".so" || !fs::exists(file)) {
    throw Error({.message = "there is no such plugin file; pass the path of a NAME.so", .file = file});
  }
  return PluginFolders({file.has_parent_path() ? file.parent_path() : "."}).find(file.stem());
}

class Examiner {
 public:
  struct Outcome {
    Json value;
    std::string failure;
    bool hasPrinted = false;
  };

  Examiner(const fs::path& file, const Options& options, const std::vector<Source>& inputs)
      : file_(vetted(file)), settings_(loadSettings(options)), inputs_(inputs) {}

  /// Loads the plugin afresh, in another process.
  [[nodiscard]] Outcome run(const std::function<Json(const TestBed&)>& work) const {
    const auto report = [&] {
      Json outcome;
      try {
        outcome["value"] = work(TestBed(file_, settings_, inputs_));
      } catch (const std::exception& error) {
        outcome["failure"] = error.what();
      }
      return '\0' + outcome.dump(-1, ' ', false, Json::error_handler_t::replace);
    };
    const CommandResult result = runForked(report, std::chrono::minutes(1));
    const auto start = result.output.rfind('\0');
    if (start == npos) return {{}, "the process " + (result.failure.empty() ? "exited" : result.failure)};
    const Json outcome = Json::parse(result.output.substr(start + 1));
    return {outcome.value("value", Json()), outcome.value("failure", ""), start > 0};
  }

  [[nodiscard]] Findings find(const std::function<Findings(const TestBed&)>& check) const {
    const Outcome outcome = run([&](const TestBed& bed) { return Json(check(bed)); });
    return outcome.failure.empty() ? outcome.value.get<Findings>() : Findings{outcome.failure};
  }

  [[nodiscard]] Findings findNondeterminism() const {
    const Outcome first = run([](const TestBed& bed) { return transcriptOf(bed, false); });
    pause(std::chrono::seconds(1), {});  // A plugin that reads the clock will now answer differently.
    const Outcome second = run([](const TestBed& bed) { return transcriptOf(bed, true); });
    if (!first.failure.empty() || !second.failure.empty()) return {std::max(first.failure, second.failure)};
    return compareTranscripts(first.value, second.value);
  }

 private:
  fs::path file_;
  Settings settings_;
  const std::vector<Source>& inputs_;
};

}  // namespace

Report checkPlugin(const fs::path& file, const Options& options, const std::vector<Source>& inputs) {
  const Examiner examiner(file, options, inputs);
  const auto first = examiner.run([](const TestBed& bed) {
    return Json{{"findings", checkAnswers(bed)},
                {"refusals", bed.refusals()},
                {"hasSamples", !bed.samples().empty()},
                {"isScheduler", bed.isScheduler()},
                {"bindsPods", !bed.plugin().traits.schedulerName.empty()}};
  });
  const Json facts = first.failure.empty() ? first.value : Json{{"findings", {first.failure}}};
  Report report{{{"answers", "it loads, and each answer is valid or a refusal", "plugin-protocol.md",
                  facts["findings"]}},
                facts.value("refusals", Findings())};
  if (first.hasPrinted) {
    report.checks.front().findings.emplace_back("it prints to standard output, where manifests go");
  }

  const auto add = [&](CheckResult result, const std::function<Findings()>& check,
                       const std::string& whyNot = "") {
    result.whySkipped = facts.value("hasSamples", false) ? whyNot : "it has planned no gang";
    if (result.whySkipped.empty()) result.findings = check();
    report.checks.push_back(std::move(result));
  };
  const auto by = [&](const std::function<Findings(const TestBed&)>& check) {
    return [&examiner, check] { return examiner.find(check); };
  };
  constexpr const char* rules = "plugins.md#rules";
  const std::string ifStep = facts.value("isScheduler", false) ? "" : "it is a step, not a scheduler";
  const std::string ifUnbinding =
      ifStep.empty() && !facts.value("bindsPods", false) ? "it binds no pods itself" : ifStep;
  const fs::path marks = fs::path(file).replace_extension(".yaml");
  const std::vector<Json> definitions = definitionsIn(inputs);

  add({"deterministic", "equal answers in another process, order and second", rules},
      [&] { return examiner.findNondeterminism(); });
  add({"stable", "applying it twice changes nothing more", rules}, by(checkStability));
  add({"threads", "equal answers from eight threads at once", rules}, by(checkThreads));
  add({"objects", "valid names and objects, which no two gangs share", rules}, by(checkObjects));
  add({"group", "the pods name the scheduler, and a group that is theirs alone", "plugins.md#groups"},
      by(checkGroups), ifStep);
  add({"minimum", "a group waits for the pods that it needs, and for none that are yet to come",
       "plugins.md#groups"},
      by(checkMinimums), ifUnbinding);
  add({"guarantee", "`whole` only if something holds room for later pods", "plugins.md#groups"},
      by(checkGuarantees), ifStep);
  add({"schema", "its objects have the fields of their CRD", "plugins.md#check-it"},
      by([&](const TestBed& bed) { return checkSchemas(bed, definitions); }),
      definitions.empty() ? "no CRD is given; pass the scheduler's with -f" : "");
  add({"marks", "its NAME.yaml lists what it writes", "plugins.md#nameyaml"},
      by([&](const TestBed& bed) { return checkMarks(bed, marks); }),
      fs::exists(marks) ? ifStep : "there is no " + marks.string());
  add({"preserving", "nothing of the user's is removed", rules}, by(checkUsersFields));
  add({"future", "unknown fields are ignored, and unknown operations declined", "plugin-protocol.md"},
      by(checkTolerance));
  return report;
}

}  // namespace gangline::conformance
