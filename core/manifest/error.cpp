#include "gangline/error.hpp"

#include <utility>

#include "manifest/text.hpp"

namespace gangline {

std::string Diagnostic::describe() const {
  std::vector<std::string> parts = {line > 0 ? file + ":" + std::to_string(line) : file, object, field,
                                    message};
  std::erase(parts, "");
  return printable(join(parts, ": "));
}

Error::Error(Diagnostic diagnostic, Cause cause)
    : std::runtime_error(diagnostic.describe()), diagnostic_(std::move(diagnostic)), cause_(cause) {}

}  // namespace gangline
