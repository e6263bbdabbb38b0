#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace gangline {

/// The bytes of one input: YAML or JSON, in UTF-8 or UTF-16.
struct Source {
  std::string name;  ///< The input's name in messages.
  std::string text;
  std::filesystem::path folder = ".";  ///< Relative paths in the input start here.
};

/// Reads files, folders (their .yaml, .yml and .json files, by name) and `-`, the standard input.
std::vector<Source> readSources(const std::vector<std::string>& paths, bool recursive = false);

}  // namespace gangline
