#pragma once

#include <functional>
#include <string>

#include "gangline/json.hpp"

namespace gangline::webhook {

struct LogEntry {
  enum class Level { debug, info, warning, error };

  Level level;
  std::string message;
  Json fields = Json::object();
};

/// Called from any thread, and must not throw.
using Log = std::function<void(const LogEntry&)>;

}  // namespace gangline::webhook
