#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace gangline::fuzz {

/// One of the things that gangline parses.
struct Target {
  /// True if the input was taken, and false after a gangline::Error. Whatever it throws is a finding.
  std::function<bool(const std::string& input)> run;
  /// Good inputs to start from.
  std::function<std::vector<std::string>()> seeds;
};

const std::map<std::string, Target>& targets();

}  // namespace gangline::fuzz
