#include "terminal.hpp"

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <unistd.h>
#include <utility>

#include <fmt/core.h>

#include "manifest/text.hpp"
#include "system/variables.hpp"

namespace gangline::cli {
namespace {

bool takesColour(std::FILE* stream) {
  return isatty(fileno(stream)) == 1 && environmentVariable("NO_COLOR").empty();
}

void say(std::string_view severity, Style style, const std::string& text) {
  const std::string line = fmt::format("{} {}\n", styled(severity, style, stderr), text);
  std::fputs(line.c_str(), stderr);
}

}  // namespace

std::string styled(std::string_view text, Style style, std::FILE* stream) {
  return takesColour(stream) ? fmt::format("\x1b[{}m{}\x1b[0m", static_cast<int>(style), text)
                             : std::string(text);
}

std::string table(const Rows& rows, std::string_view indent) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i + 1 < row.size(); ++i) {
      widths[i] = std::max(widths[i], printable(row[i]).size());
    }
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line(indent);
    for (std::size_t i = 0; i < row.size(); ++i) {
      line += fmt::format("{:<{}}", printable(row[i]), widths[i] + 2);
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

void addFolded(Rows& rows, std::string label, std::string_view text) {
  constexpr std::size_t width = 96;
  while (text.size() > width) {
    std::size_t end = text.rfind("; ", width);
    if (end == npos) end = text.find("; ");
    if (end == npos) break;
    rows.push_back({std::exchange(label, ""), std::string(text.substr(0, end + 1))});
    text.remove_prefix(end + 2);
  }
  rows.push_back({std::move(label), std::string(text)});
}

std::string jsonText(const Json& value) {
  return value.dump(2, ' ', true, Json::error_handler_t::replace) + "\n";
}

std::vector<Source> readInput(const Arguments& arguments) {
  if (!arguments.files.empty()) return readSources(arguments.files, arguments.recursive);
  if (isatty(STDIN_FILENO) == 1) throw Error({"no input; pass -f FILE, or pipe manifests in"});
  return readSources({"-"});
}

void printError(const Diagnostic& error) { say("error:", Style::red, error.describe()); }

void printWarning(const Diagnostic& warning) { say("warning:", Style::yellow, warning.describe()); }

void WarningPrinter::print(const Diagnostic& warning) {
  if (++seen_[warning.message] <= mostAlike) printWarning(warning);
}

void WarningPrinter::sumUp() {
  for (const auto& [message, count] : std::exchange(seen_, {})) {
    if (count > mostAlike) printWarning({fmt::format("and {} more: {}", count - mostAlike, message)});
  }
}

void printData(std::string_view data) {
  if (std::fwrite(data.data(), 1, data.size(), stdout) != data.size() || std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write the output");
  }
}

ExitCode conclude(std::string_view data, const std::vector<Diagnostic>& warnings,
                  const Arguments& arguments) {
  WarningPrinter printer;
  for (const auto& warning : warnings) printer.print(warning);
  printer.sumUp();
  if (arguments.strict) refuseWarnings(warnings.size());
  printData(data);
  return success;
}

}  // namespace gangline::cli
