#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "loader/plugin.hpp"

namespace gangline::conformance {

using Findings = std::vector<std::string>;

/// A gang as the plugin was given it, and what it wanted done.
struct Sample {
  Gang gang;
  Contribution answer;
  Source input;

  [[nodiscard]] std::vector<Json> addedObjects() const;
  /// Returns `text` as a finding that names this gang.
  [[nodiscard]] std::string remark(const std::string& text) const;
};

/// One plugin, loaded alone, after it has planned each fixture.
class TestBed {
 public:
  /// `inputs` are planned besides the fixtures. Throws Error if the plugin cannot be loaded.
  TestBed(const std::filesystem::path& file, Settings settings, const std::vector<Source>& inputs);

  [[nodiscard]] const Scheduler& plugin() const { return loaded_.calls; }
  [[nodiscard]] bool isScheduler() const { return loaded_.isScheduler; }
  /// In the same order in every process.
  [[nodiscard]] const std::vector<Sample>& samples() const { return samples_; }
  [[nodiscard]] const Findings& refusals() const { return refusals_; }
  [[nodiscard]] const Findings& failures() const { return failures_; }

  /// The plugin's answer to `plan`, as raw JSON. Thread-safe.
  [[nodiscard]] Json answerTo(const Gang& gang, const Json& moreFields = {}) const;
  [[nodiscard]] std::string render(const Source& source) const;

 private:
  [[nodiscard]] std::string renderWith(const Scheduler& calls, const Source& source) const;
  void sample(const Source& source);

  Settings settings_;
  LoadedPlugin loaded_;
  std::vector<Sample> samples_;
  Findings refusals_;
  Findings failures_;
};

/// The gang once the step's edits are made.
Gang changedBy(const Step& step, Gang gang);

}  // namespace gangline::conformance
