#pragma once

// Runs the built command as a user would, apart from the machine's own config and plugins.

#include <optional>
#include <string>
#include <vector>

#include "support/checks.hpp"
#include "support/process.hpp"

namespace gangline::test {

using Words = std::vector<std::string>;

std::string sourcePath(const std::string& relative);
std::string buildPath(const std::string& relative);

/// `variables` are `NAME=VALUE`, and all that is in the environment but for sanitizers' options.
Words ganglineCommand(const Words& arguments, const Words& variables = {});
Outcome gangline(const Words& arguments, const std::string& input = "", const Words& variables = {});

/// `--scheduler NAME --queue team`
Words under(const std::string& scheduler);
Words shippedSchedulers();
/// Without the one whose API the tests' Kubernetes is too old to have.
Words installableSchedulers();

struct Rendered {
  std::string text;
  std::string warnings;
  std::vector<Json> objects;

  /// The only object of that kind.
  [[nodiscard]] const Json& operator[](const std::string& kind) const;
  /// Each object's kind, in order, with spaces between.
  [[nodiscard]] std::string kinds() const;
};

/// Throws unless it succeeds, and unless rendering its output again gives the same bytes.
Rendered render(const std::string& input, const Words& flags);

/// The flags with which another project's manifest renders. Empty if it asks for what the scheduler cannot
/// give.
std::optional<Words> flagsForUpstream(const std::string& input, const std::string& scheduler);

/// The first entry of `explain -o json`.
Json explain(const std::string& input, const Words& flags);

/// What `render` says. Throws unless it exits with `status` and prints no output.
std::string refusal(const std::string& input, const Words& flags, int status = 2);

/// A manifest called `w` in namespace `ml`, whose pods ask for one CPU. Each part is the inside of a flow
/// mapping.
struct Manifest {
  std::string kind = "Job";
  std::string spec = {};
  std::string metadata = {};
  std::string podMetadata = {};
  std::string podSpec = {};
  std::string name = "w";

  operator std::string() const;
};

/// An Application called `w` in namespace `ml`. Each role is the inside of a flow mapping, less its template.
std::string application(const Words& roles);

/// A JSON Pointer's tail for a label or annotation.
std::string labelAt(std::string key);
std::string annotationAt(std::string key);

}  // namespace gangline::test
