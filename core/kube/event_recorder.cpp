#include "kube/event_recorder.hpp"

#include <fmt/core.h>

#include "gangline/names.hpp"
#include "manifest/tree.hpp"

namespace gangline {

void EventRecorder::warn(const Json& subject, const char* reason, const std::string& message) {
  const std::string namespaceName = ObjectId::of(subject).namespaceName;
  const std::string stem = nameOrStemOf(subject);
  const std::string name =
      uniqueName(stem, fmt::format("{}/{}/{}/{}/{}", namespaceName, stem, uidOf(subject), reason, message));
  if (!throttle_.allows(name)) return;
  Json fields = logFieldsOf(subject);
  fields["reason"] = reason;
  log_({LogEntry::Level::warning, message, fields});

  const std::string now = formatTimestamp(client_.now());
  Json event = {{"apiVersion", "v1"},
                {"kind", "Event"},
                {"metadata", {{"name", name}, {"namespace", namespaceName}}},
                {"involvedObject",
                 {{"apiVersion", textAt(subject, {"apiVersion"})},
                  {"kind", textAt(subject, {"kind"})},
                  {"namespace", namespaceName},
                  {"name", stem},
                  {"uid", uidOf(subject)}}},
                {"type", "Warning"},
                {"reason", reason},
                {"message", message},
                {"source", {{"component", "gangline"}}},
                {"firstTimestamp", now},
                {"lastTimestamp", now},
                {"count", 1}};
  queue_.post("events", [this, event = std::move(event), fields = std::move(fields)] {
    try {
      static_cast<void>(client_.create(event, [](const Json& /*namesake*/) { return true; }));
    } catch (const std::exception& error) {
      if (hasReason(error, ApiError::Reason::exists)) return;
      log_({LogEntry::Level::error, error.what(), fields});
    }
  });
}

}  // namespace gangline
