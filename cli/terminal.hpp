#pragma once

// Data goes to standard output and everything else to standard error. Only a terminal gets colour.

#include <cstdio>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "commands.hpp"
#include "gangline/error.hpp"
#include "gangline/source.hpp"

namespace gangline::cli {

enum class Style { bold = 1, red = 31, green = 32, yellow = 33 };

std::string styled(std::string_view text, Style style, std::FILE* stream = stdout);

using Rows = std::vector<std::vector<std::string>>;

/// Rows of cells in aligned columns, with control characters spelled out.
std::string table(const Rows& rows, std::string_view indent = "");

/// Adds a row of two cells. A long text goes on in further rows, broken where it has a semicolon.
void addFolded(Rows& rows, std::string label, std::string_view text);

/// Indented, and in ASCII, so that it holds no control character.
std::string jsonText(const Json& value);

/// The files that `-f` names, or standard input.
std::vector<Source> readInput(const Arguments& arguments);

void printError(const Diagnostic& error);
void printWarning(const Diagnostic& warning);

/// Prints the first few of each warning, and counts the rest.
class WarningPrinter {
 public:
  void print(const Diagnostic& warning);
  void sumUp();

 private:
  static constexpr std::size_t mostAlike = 5;
  std::map<std::string, std::size_t> seen_;
};

/// Throws if it cannot be written.
void printData(std::string_view data);

/// Prints the warnings and then the data; under `--strict`, if there are warnings, no data.
ExitCode conclude(std::string_view data, const std::vector<Diagnostic>& warnings, const Arguments& arguments);

}  // namespace gangline::cli
