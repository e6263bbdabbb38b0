#pragma once

#include <cstdlib>
#include <string>

namespace gangline {

/// Empty if it is not set.
inline std::string environmentVariable(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): gangline never sets one.
  return value != nullptr ? value : "";
}

}  // namespace gangline
