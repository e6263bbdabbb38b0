#include <algorithm>

#include <fmt/core.h>

#include "commands.hpp"
#include "embedded.hpp"
#include "gangline/plugin_list.hpp"
#include "manifest/text.hpp"
#include "terminal.hpp"

namespace gangline::cli {
namespace {

struct Offer {
  std::vector<std::pair<std::string, std::string>> words = {};  ///< Each with its description.
  bool takesFiles = false;
};

const Grammar::Flag* flagWithValue(const Grammar& command, const std::string& name) {
  const auto found = std::ranges::find_if(command.flags, [&](const Grammar::Flag& flag) {
    return !flag.value.empty() && std::ranges::count(flag.names, name) > 0;
  });
  return found == command.flags.end() ? nullptr : &*found;
}

Offer valuesOf(std::string_view type, const Options& options) {
  Offer offer{.takesFiles = type.ends_with("FILE") || type == "DIR"};
  if (type.find('|') != npos) {
    for (const auto& choice : split(type, '|')) offer.words.emplace_back(choice, "");
  } else if (type == "PLUGIN") {
    for (const auto& plugin : gangline::listPlugins(options).plugins) {
      if (!plugin.shadowed) offer.words.emplace_back(plugin.name, plugin.description);
    }
  }
  return offer;
}

Offer wordsOf(const Grammar& command, bool wantsFlag, const Options& options) {
  if (!wantsFlag && !command.operands.empty()) return valuesOf(command.operands.front().value, options);
  Offer offer;
  if (!wantsFlag && !command.commands.empty()) {
    for (const Grammar& next : command.commands) offer.words.emplace_back(next.name, next.summary);
    return offer;
  }
  for (const auto& flag : command.flags) offer.words.emplace_back(flag.names.back(), flag.help);
  return offer;
}

}  // namespace

ExitCode printCompletion(const Arguments& arguments) {
  printData(embeddedFiles("completion").at("gangline." + arguments.operand));
  return success;
}

ExitCode complete(const Arguments& arguments) {
  std::vector<std::string> before = arguments.names;
  if (before.empty() || before.back() == "=") before.emplace_back();
  std::erase(before, "=");  // bash makes a word of it.
  std::string begun = before.back();
  before.pop_back();
  if (const auto equals = begun.find('='); begun.starts_with("--") && equals != npos) {
    before.push_back(begun.substr(0, equals));
    begun.erase(0, equals + 1);
  }

  const Grammar* command = &arguments.grammar;
  for (const auto& word : before) {
    const auto next = std::ranges::find(command->commands, word, &Grammar::name);
    if (next != command->commands.end()) command = &*next;
  }
  const Grammar::Flag* flag = before.empty() ? nullptr : flagWithValue(*command, before.back());
  const Offer offer = flag != nullptr ? valuesOf(flag->value, arguments.options)
                                      : wordsOf(*command, begun.starts_with('-'), arguments.options);

  // As Cobra answers, which is what kubectl expects of a plugin.
  std::string text;
  for (const auto& [word, description] : offer.words) {
    if (word.starts_with(begun)) text += fmt::format("{}\t{}\n", word, printable(description));
  }
  printData(text + (offer.takesFiles ? ":0\n" : ":4\n"));
  return success;
}

}  // namespace gangline::cli
