#pragma once

// Flags, in the groups that commands share.

#include <CLI/CLI.hpp>

#include "commands.hpp"
#include "system/clock.hpp"

namespace gangline::cli {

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

CLI::Option* addDuration(CLI::App& command, const char* name, Duration& value, const std::string& help);
CLI::Option* addOutputFlag(CLI::App& command, Arguments& arguments, const std::vector<std::string>& formats);
void addSnapshotFlag(CLI::App& command, Arguments& arguments, const std::string& kinds);

void addConfigFlags(CLI::App& command, Options& options);
void addFileFlags(CLI::App& command, Arguments& arguments, const std::string& selectorHelp,
                  bool readsInput = true);
/// Includes the two above.
void addPlanningFlags(
    CLI::App& command, Arguments& arguments,
    const std::string& selectorHelp = "Only workloads with these labels; the rest pass through");

void addAccessFlags(CLI::App& command, ClusterOptions& cluster);
/// The one above, and --dry-run.
void addClusterFlags(CLI::App& command, Arguments& arguments, const std::string& dryRunHelp);
void addWaitFlags(CLI::App& command, Arguments& arguments, const std::string& help);
/// All the flags that `submit` and `apply` share.
void addSubmitFlags(CLI::App& command, Arguments& arguments, const std::string& dryRunHelp);
void addPoolFlags(CLI::App& command, PoolOptions& pool);
void addWebhookFlags(CLI::App& command, Arguments& arguments);

}  // namespace gangline::cli
