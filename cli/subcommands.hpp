#pragma once

#include <map>
#include <string_view>

#include <CLI/CLI.hpp>

#include "command_line.hpp"

namespace gangline::cli {

/// How the footer of each --help begins.
inline constexpr std::string_view exampleHead = "Example:\n  gangline ";

/// Declares every command with its flags, which write to `arguments`. Returns what each does.
std::map<const CLI::App*, Handler> addCommands(CLI::App& app, Arguments& arguments);

}  // namespace gangline::cli
