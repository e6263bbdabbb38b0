#include <algorithm>

#include <fmt/core.h>

#include "commands.hpp"
#include "conformance/suite.hpp"
#include "manifest/text.hpp"
#include "terminal.hpp"

namespace gangline::cli {
namespace {

std::string resultOf(const conformance::CheckResult& check) {
  if (!check.whySkipped.empty()) return "skip";
  return check.findings.empty() ? "pass" : "fail";
}

std::string reportAsText(const conformance::Report& report) {
  constexpr std::size_t mostShown = 3;
  std::string text;
  for (const auto& check : report.checks) {
    const bool isSkipped = !check.whySkipped.empty();
    const Style ifRun = check.findings.empty() ? Style::green : Style::red;
    text +=
        fmt::format("{}  {:<14} {}\n", styled(upperCase(resultOf(check)), isSkipped ? Style::yellow : ifRun),
                    check.name, isSkipped ? check.whySkipped : check.promise);
    const std::size_t shown = std::min(check.findings.size(), mostShown);
    for (std::size_t i = 0; i < shown; ++i) text += fmt::format("      - {}\n", printable(check.findings[i]));
    if (shown < check.findings.size()) {
      text += fmt::format("      - and {} more; see -o json\n", check.findings.size() - shown);
    }
    if (shown > 0) text += fmt::format("      See docs/{}\n", check.page);
  }
  for (const auto& refusal : report.refusals) text += fmt::format("Refused: {}\n", printable(refusal));
  return text;
}

std::string reportAsJson(const conformance::Report& report) {
  Json checks = Json::array();
  for (const auto& check : report.checks) {
    checks.push_back({{"name", check.name},
                      {"result", resultOf(check)},
                      {"expected", check.promise},
                      {"findings", check.findings},
                      {"page", "docs/" + check.page},
                      {"whySkipped", check.whySkipped}});
  }
  return jsonText({{"checks", checks}, {"refusals", report.refusals}});
}

}  // namespace

ExitCode checkPlugin(const Arguments& arguments) {
  const auto report =
      conformance::checkPlugin(arguments.operand, arguments.options,
                               arguments.files.empty() ? std::vector<Source>() : readInput(arguments));
  printData(arguments.output == "json" ? reportAsJson(report) : reportAsText(report));
  return std::ranges::count(report.checks, "fail", resultOf) > 0 ? failure : success;
}

}  // namespace gangline::cli
