#include "command_line.hpp"

#include "gangline/error.hpp"
#include "manifest/text.hpp"
#include "subcommands.hpp"

namespace gangline::cli {
namespace {

Grammar grammarOf(const CLI::App& command) {
  const std::string footer = command.get_footer();
  const auto example = footer.find(exampleHead);
  Grammar grammar{command.get_name(), command.get_description(),
                  example == npos ? "" : std::string(trim(footer.substr(example + exampleHead.size())))};
  for (const CLI::Option* option : command.get_options()) {
    Grammar::Flag flag{
        {}, option->get_expected_max() == 0 ? "" : option->get_type_name(), option->get_description()};
    for (const auto& name : option->get_snames()) flag.names.push_back("-" + name);
    for (const auto& name : option->get_lnames()) flag.names.push_back("--" + name);
    if (option->get_positional()) flag.names = {option->get_name()};
    if (option->get_name() == "FILE") flag.value = "FILE";
    (option->get_positional() ? grammar.operands : grammar.flags).push_back(std::move(flag));
  }
  for (const CLI::App* next : command.get_subcommands({})) grammar.commands.push_back(grammarOf(*next));
  return grammar;
}

/// CLI11 names the words that it did not expect, but not what they may have been meant as.
std::string hintFor(const CLI::App& app) {
  const CLI::App* command = &app;
  std::string path = "gangline";
  while (!command->get_subcommands().empty()) {
    command = command->get_subcommands().front();
    path += " " + command->get_name();
  }
  const std::vector<std::string> extras = app.remaining(true);
  const std::map<std::string, std::string> kubectls = {{"apply", "submit"},    {"create", "submit"},
                                                       {"describe", "status"}, {"get", "status"},
                                                       {"list", "status"},     {"template", "render"}};
  if (command == &app && !extras.empty() && kubectls.contains(extras.front())) {
    return "did you mean " + inQuotes(kubectls.at(extras.front())) + "?";
  }
  if (command != &app && !app.remaining().empty()) return "flags go after the command";
  const Grammar grammar = grammarOf(*command);
  std::vector<std::string> known;
  known.reserve(grammar.flags.size() + grammar.commands.size());
  for (const auto& flag : grammar.flags) known.push_back(flag.names.back());
  for (const auto& next : grammar.commands) known.push_back(next.name);
  const std::string guess =
      extras.empty() ? "" : suggest(extras.front().substr(0, extras.front().find('=')), known);
  return guess.ends_with('?') ? guess : "see `" + path + " --help`";
}

}  // namespace

Invocation readCommandLine(int argc, char** argv) {
  Invocation invocation;
  Arguments& arguments = invocation.arguments;
  CLI::App app("Puts any Kubernetes workload under any gang scheduler.", "gangline");
  app.set_version_flag("--version", "gangline " GANGLINE_VERSION);
  app.footer(std::string(exampleHead) +
             "explain -f job.yaml --scheduler volcano --queue default\n\n"
             "Each command has a --help. `man gangline` has them all, and says where the manual is.");
  app.require_subcommand(0, 1);
  app.get_formatter()->column_width(32);
  const auto handlers = addCommands(app, arguments);

  // These are for shells and for the build, and take their words as they come.
  if (const std::string_view first = argc > 1 ? argv[1] : ""; first == "__complete" || first == "__manual") {
    arguments.grammar = grammarOf(app);
    arguments.names.assign(argv + 2, argv + argc);
    invocation.handler = first == "__complete" ? complete : printManual;
    return invocation;
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() != 0) throw Error({std::string(error.what()) + "; " + hintFor(app)});
    app.exit(error);
    return invocation;
  }
  for (const auto& [command, handler] : handlers) {
    if (command->parsed()) invocation.handler = handler;
  }
  if (invocation.handler != nullptr) return invocation;
  std::cerr << app.help();
  throw Error({"name a command"});
}

}  // namespace gangline::cli
