#pragma once

#include <map>
#include <mutex>
#include <string>

#include "kube/client.hpp"
#include "system/work_queue.hpp"
#include "webhook/log.hpp"

namespace gangline::webhook {

/// `namespace` and `object`, for a log entry.
Json logFieldsOf(const Json& object);

/// Tells tenants of trouble, in Events. For any thread, and it keeps none waiting.
class EventRecorder {
 public:
  EventRecorder(const Client& client, Log log);

  /// The same is said once, however many pods, replicas and restarts have cause to.
  void warn(const Json& subject, const char* reason, const std::string& message);

 private:
  [[nodiscard]] bool isNews(const std::string& name);

  Client client_;
  Log log_;
  std::mutex mutex_;
  std::map<std::string, Deadline> said_;
  WorkQueue queue_{1, 100};
};

}  // namespace gangline::webhook
