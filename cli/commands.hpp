#pragma once

#include <string>
#include <vector>

#include "gangline/options.hpp"

namespace gangline::cli {

enum ExitCode { success = 0, failure = 1, badInput = 2 };

/// What the command line says.
struct Arguments {
  Options options;
  std::vector<std::string> files;
  bool recursive = false;
  bool strict = false;
  std::string output;
};

// Each may throw Error.
ExitCode render(const Arguments& arguments);
ExitCode explain(const Arguments& arguments);
ExitCode listPlugins(const Arguments& arguments);

}  // namespace gangline::cli
