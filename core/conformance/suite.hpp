#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "gangline/options.hpp"
#include "gangline/source.hpp"

namespace gangline::conformance {

struct CheckResult {
  std::string name;
  std::string promise;  ///< What holds if it passes.
  std::string page;     ///< The page of the manual that explains it.
  std::vector<std::string> findings = {};
  std::string whySkipped = {};
};

struct Report {
  std::vector<CheckResult> checks;
  /// The workloads that the plugin has refused. A refusal is not a failure.
  std::vector<std::string> refusals;
};

/// Tries the plugin on the fixtures and on `inputs`. Each check runs in a process of its own, so that a
/// crash or a hang is a finding; no other thread may be running. Throws Error if the file or the options are
/// bad.
Report checkPlugin(const std::filesystem::path& file, const Options& options,
                   const std::vector<Source>& inputs);

}  // namespace gangline::conformance
