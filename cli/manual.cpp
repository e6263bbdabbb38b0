// The man page, from the same grammar as --help.

#include <fmt/core.h>

#include "commands.hpp"
#include "embedded.hpp"
#include "manifest/text.hpp"
#include "terminal.hpp"

namespace gangline::cli {
namespace {

std::string asRoff(std::string_view text) {
  std::string escaped = "\\&";  // Or a first dot would be a request.
  for (const char letter : text) {
    if (letter == '-' || letter == '\\' || letter == '`') escaped += '\\';
    escaped += letter == '\\' ? 'e' : letter;
  }
  return escaped;
}

std::string sectionsOf(const Grammar& command, const std::string& path) {
  std::string text;
  for (const Grammar& next : command.commands) text += sectionsOf(next, path + " " + next.name);
  if (!command.commands.empty()) return text;

  text += fmt::format(".SS {}\n{}.\n.IP\n.EX\ngangline {}\n.EE\n", asRoff(path), asRoff(command.summary),
                      asRoff(command.example));
  for (const auto* list : {&command.operands, &command.flags}) {
    for (const auto& [names, value, help] : *list) {
      if (names.back() == "--help") continue;
      text += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}.\n", asRoff(join(names)),
                          asRoff(value == names.back() ? "" : value), asRoff(help));
    }
  }
  return text;
}

}  // namespace

ExitCode printManual(const Arguments& arguments) {
  const auto& parts = embeddedFiles("manual");
  printData(fmt::format("{}{}{}", parts.at("head.roff"), sectionsOf(arguments.grammar, "gangline"),
                        parts.at("tail.roff")));
  return success;
}

}  // namespace gangline::cli
