#pragma once

#include "commands.hpp"

namespace gangline::cli {

using Handler = ExitCode (*)(const Arguments&);

struct Invocation {
  Handler handler = nullptr;  ///< Stays so if the help or the version was asked for, and has been printed.
  Arguments arguments;
};

/// Throws Error.
Invocation readCommandLine(int argc, char** argv);

}  // namespace gangline::cli
