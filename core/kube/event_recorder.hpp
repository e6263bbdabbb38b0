#pragma once

#include "kube/backoff.hpp"
#include "kube/client.hpp"
#include "kube/log.hpp"
#include "system/work_queue.hpp"

namespace gangline {

/// Writes warning Events in the background, and logs them. It is thread-safe.
class EventRecorder {
 public:
  EventRecorder(const Client& client, Log log)
      : client_(client.singleShot(std::chrono::seconds(5))), log_(std::move(log)) {}

  /// An Event is named after its content, so repeats from other replicas and restarts add none.
  void warn(const Json& subject, const char* reason, const std::string& message);

 private:
  Client client_;
  Log log_;
  Throttle throttle_{std::chrono::minutes(30)};  // The API server keeps an Event for an hour.
  WorkQueue queue_{1, 100};
};

}  // namespace gangline
