#include "conformance/suite.hpp"

#include <cstdio>

#include "conformance/behaviour.hpp"
#include "conformance/outcome.hpp"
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

  [[nodiscard]] Findings find(Findings (*check)(const TestBed&)) const {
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

std::string whyMinimumsAreNotChecked(const TestBed& bed) {
  if (!bed.isScheduler()) return "it is a step, not a scheduler";
  return bed.plugin().traits.usesPlaceholders ? "its placeholders stand in for later pods" : "";
}

}  // namespace

Report checkPlugin(const fs::path& file, const Options& options, const std::vector<Source>& inputs) {
  const Examiner examiner(file, options, inputs);
  const auto first = examiner.run([](const TestBed& bed) {
    return Json{{"findings", checkAnswers(bed)},
                {"refusals", bed.refusals()},
                {"hasSamples", !bed.samples().empty()},
                {"whyNoMinimums", whyMinimumsAreNotChecked(bed)}};
  });
  const Json facts = first.failure.empty() ? first.value : Json{{"findings", {first.failure}}};
  Report report{{{"answers", "it loads, and each answer is valid or a refusal", facts["findings"]}},
                facts.value("refusals", Findings())};
  if (first.hasPrinted) {
    report.checks.front().findings.emplace_back("it prints to standard output, where manifests go");
  }

  const auto add = [&](const char* name, const char* promise, const std::function<Findings()>& check,
                       const std::string& whyNot = "") {
    CheckResult& result = report.checks.emplace_back(CheckResult{name, promise});
    result.whySkipped = facts.value("hasSamples", false) ? whyNot : "it has planned no gang";
    if (result.whySkipped.empty()) result.findings = check();
  };
  const auto by = [&](Findings (*check)(const TestBed&)) {
    return [&examiner, check] { return examiner.find(check); };
  };
  add("deterministic", "equal answers in another process, order and second",
      [&] { return examiner.findNondeterminism(); });
  add("stable", "applying it twice changes nothing more", by(checkStability));
  add("threads", "equal answers from eight threads at once", by(checkThreads));
  add("objects", "valid names and objects, which no two gangs share", by(checkObjects));
  add("minimum", "no pod is waited for that comes only later", by(checkMinimums),
      facts.value("whyNoMinimums", ""));
  add("preserving", "nothing of the user's is removed", by(checkUsersFields));
  add("future", "unknown fields are ignored, and unknown operations declined", by(checkTolerance));
  return report;
}

}  // namespace gangline::conformance
