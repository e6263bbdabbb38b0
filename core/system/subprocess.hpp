#pragma once

#include <functional>
#include <stop_token>
#include <string>
#include <vector>

#include "system/clock.hpp"

namespace gangline {

struct Command {
  std::vector<std::string> words;      ///< The first is looked for on PATH. No shell reads them.
  std::vector<std::string> variables;  ///< `NAME=VALUE`, over this process's own.
  bool readsTerminal = false;          ///< Otherwise its standard input is empty.
};

struct CommandResult {
  std::string output;
  std::string failure;  ///< Such as `exited with 1`; empty if it succeeded.
};

/// Its standard error is this process's. Throws std::system_error if it cannot be started.
CommandResult runCommand(const Command& command, Duration timeout, const std::stop_token& stop);

/// Runs `work`, which must not throw, in a copy of this process, which must have no other threads. The output
/// is what it prints, and then what it returns.
CommandResult runForked(const std::function<std::string()>& work, Duration timeout);

}  // namespace gangline
