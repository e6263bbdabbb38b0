#pragma once

#include <functional>
#include <string>

#include "manifest/object_id.hpp"

namespace gangline {

struct LogEntry {
  enum class Level { debug, info, warning, error };

  Level level;
  std::string message;
  Json fields = Json::object();
};

/// Called from any thread, and must not throw.
using Log = std::function<void(const LogEntry&)>;

/// The fields `namespace` and `object` of an entry about the object.
inline Json logFieldsOf(const Json& object) {
  const ObjectId id = ObjectId::of(object);
  return {{"namespace", id.namespaceName}, {"object", id.kind + "/" + nameOrStemOf(object)}};
}

}  // namespace gangline
