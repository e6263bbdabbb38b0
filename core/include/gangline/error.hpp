#pragma once

#include <stdexcept>
#include <string>

namespace gangline {

/// Something to tell the user, and where in their input it applies. Unknown parts are empty.
struct Diagnostic {
  std::string message;
  std::string file = {};
  int line = 0;
  std::string object = {};  ///< Such as `Job/train`.
  std::string field = {};   ///< Such as `spec.parallelism`.

  /// `file:line: object: field: message`, safe to print on a terminal.
  [[nodiscard]] std::string describe() const;
};

/// The one exception that gangline throws on purpose.
class Error : public std::runtime_error {
 public:
  enum class Cause {
    input,    ///< A manifest, setting or flag must change.
    plugin,   ///< A plugin could not be loaded, or misbehaved.
    cluster,  ///< The cluster could not be reached, or said no.
    stopped,  ///< The caller asked to stop.
  };

  explicit Error(Diagnostic diagnostic, Cause cause = Cause::input);

  [[nodiscard]] const Diagnostic& diagnostic() const noexcept { return diagnostic_; }
  [[nodiscard]] Cause cause() const noexcept { return cause_; }

 private:
  Diagnostic diagnostic_;
  Cause cause_;
};

}  // namespace gangline
