#pragma once

#include <string>
#include <vector>

namespace gangline::cli {

/// What the command line may say, as --help, the man page and completion tell it.
struct Grammar {
  struct Flag {
    std::vector<std::string> names;  ///< With their dashes; an operand's has none.
    std::string value;               ///< Such as `FILE` or `yaml|json`; empty if it takes none.
    std::string help;
  };

  std::string name;
  std::string summary;
  std::string example;
  std::vector<Flag> operands = {};
  std::vector<Flag> flags = {};
  std::vector<Grammar> commands = {};
};

}  // namespace gangline::cli
