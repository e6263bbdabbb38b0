// The command line's grammar. It is all in this file because CLI11 is slow to compile.

#include <exception>
#include <filesystem>

#include <CLI/CLI.hpp>

#include "commands.hpp"
#include "gangline/error.hpp"
#include "terminal.hpp"

namespace gangline::cli {
namespace {

namespace fs = std::filesystem;

/// The plugins that came with this binary, wherever the two have been put.
fs::path shippedPluginDir() {
  std::error_code failure;
  const fs::path folder = fs::read_symlink("/proc/self/exe", failure).parent_path();
  if (failure) return {};
  const bool inBuildTree = fs::exists(folder.parent_path() / "build.ninja", failure);
  return (folder / (inBuildTree ? "../plugins" : GANGLINE_PLUGINS_FROM_BINDIR)).lexically_normal();
}

/// A flag that may be repeated, with one value each time.
template <typename Values>
void addList(CLI::App& command, const std::string& names, Values& values, const std::string& type,
             const std::string& help) {
  const auto add = [&values](const std::string& value) { values.emplace_back(value); };
  command.add_option(names, help)->type_name(type)->expected(1)->take_all()->each(add);
}

/// As in kubectl, the last of a repeated flag wins.
template <typename Value>
CLI::Option* addValue(CLI::App& command, const std::string& names, Value& value, const std::string& type,
                      const std::string& help) {
  const auto set = [&value](const std::string& text) { value = text; };
  return command.add_option_function<std::string>(names, set, help)->type_name(type)->take_last();
}

void addConfigFlags(CLI::App& command, Options& options) {
  addValue(
      command, "--config", options.config, "FILE",
      "The config file; else $GANGLINE_CONFIG, ~/.config/gangline/config.yaml, /etc/gangline/config.yaml");
  addList(command, "--plugin-dir", options.pluginDirs, "DIR",
          "A folder to search for NAME.so first; repeatable");
  addList(command, "--set", options.set, "KEY=VALUE",
          "Any config key, such as plugins.yunikorn.gangSchedulingStyle=Soft; repeatable");
}

void addPlanningFlags(CLI::App& command, Arguments& arguments) {
  Options& options = arguments.options;
  addList(command, "-f,--filename", arguments.files, "FILE",
          "A file, a folder, or - for standard input (the default); repeatable");
  command.add_flag("-R,--recursive", arguments.recursive, "Read subfolders too");
  addValue(command, "-l,--selector", options.selector, "SELECTOR",
           "Only workloads with these labels; the rest pass through");
  addValue(command, "-n,--namespace", options.namespaceName, "NAME",
           "The namespace for workloads that name none");
  addValue(command, "--scheduler", options.scheduler, "NAME",
           "The scheduler plugin, or none; see `gangline plugins list`");
  addValue(command, "--queue", options.queue, "NAME", "The scheduler's queue");
  addValue(command, "--priority-class", options.priorityClass, "NAME", "The gang's priority class");
  addList(command, "--step", options.steps, "NAME", "A further plugin, run before the scheduler; repeatable");
  addList(command, "--pod-template", options.podTemplates, "[ROLE=]FILE",
          "Merged over every pod, or over one role's; repeatable");
  addValue(command, "--run-id", options.runId, "TEXT",
           "Gives the groups new names, for another run of the same workload");
  command.add_flag("--overwrite", options.overwrite,
                   "Remove another scheduler's name and keys instead of stopping at them");
  command.add_flag("--strict", arguments.strict, "Treat a warning as an error");
  addConfigFlags(command, options);
}

void addOutputFlag(CLI::App& command, Arguments& arguments, const std::string& usual) {
  addValue(command, "-o,--output", arguments.output, "FORMAT", usual + " (the default) or json")
      ->check(CLI::IsMember({usual, std::string("json")}).description(""));
}

int run(int argc, char** argv) {
  Arguments arguments;
  CLI::App app("Puts any Kubernetes workload under any gang scheduler.", "gangline");
  app.set_version_flag("--version", "gangline " GANGLINE_VERSION);
  app.require_subcommand(0, 1);
  app.get_formatter()->column_width(32);

  CLI::App& renderCommand =
      *app.add_subcommand("render", "Print the manifests with each workload made a gang");
  renderCommand.footer(
      "Example:\n  gangline render -f job.yaml --scheduler volcano --queue default | kubectl apply -f -");
  addPlanningFlags(renderCommand, arguments);
  addOutputFlag(renderCommand, arguments, "yaml");

  CLI::App& explainCommand =
      *app.add_subcommand("explain", "Show each gang's roles, sizes, steps and guarantee");
  explainCommand.footer("Example:\n  gangline explain -f job.yaml --scheduler kueue --queue team");
  addPlanningFlags(explainCommand, arguments);
  addOutputFlag(explainCommand, arguments, "text");

  CLI::App& plugins = *app.add_subcommand("plugins", "Work with plugins");
  CLI::App& listCommand = *plugins.add_subcommand("list", "List the installed plugins, without loading them");
  addConfigFlags(listCommand, arguments.options);
  addOutputFlag(listCommand, arguments, "text");

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return app.exit(error);
    throw Error({std::string(error.what()) + "; see --help"});
  }

  if (const fs::path shipped = shippedPluginDir(); !shipped.empty()) {
    arguments.options.fallbackPluginDirs.push_back(shipped);
  }
  arguments.options = withEnvironment(std::move(arguments.options));
  if (renderCommand.parsed()) return render(arguments);
  if (explainCommand.parsed()) return explain(arguments);
  if (listCommand.parsed()) return listPlugins(arguments);
  std::cerr << app.help();
  return badInput;
}

}  // namespace
}  // namespace gangline::cli

int main(int argc, char** argv) {
  using namespace gangline;
  try {
    return cli::run(argc, argv);
  } catch (const Error& error) {
    cli::printError(error.diagnostic());
    return error.cause() == Error::Cause::input ? cli::badInput : cli::failure;
  } catch (const std::exception& error) {
    cli::printError({error.what()});
    return cli::failure;
  }
}
