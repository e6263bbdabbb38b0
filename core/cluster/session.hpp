#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cluster/api_error.hpp"
#include "cluster/credentials.hpp"
#include "cluster/transport.hpp"

namespace gangline {

/// How long to wait before trying again, after `attempts` have failed. Empty if it is no use.
/// Every request that gangline makes is safe to repeat.
std::optional<Duration> backoffAfter(const HttpResponse& response, int attempts, bool reachedBefore);

/// Authenticated requests to one API server, repeated while that may help. For any number of threads.
class Session {
 public:
  Session(Access access, Duration requestTimeout);

  /// The answer's JSON; null for one that `request.receive` took. Throws ApiError, or Error when stopped.
  Json call(HttpRequest request, const std::string& purpose);

  [[nodiscard]] const Access& access() const { return access_; }
  /// The server's clock, by which objects' ages are true even when this machine's is wrong.
  [[nodiscard]] Timestamp now() const;
  /// What the server has warned of in writes since the last call. Each text comes once.
  std::vector<std::string> takeWarnings();

 private:
  void note(const HttpResponse& response, bool isWrite);

  Access access_;
  Duration requestTimeout_;
  Credentials credentials_;
  Transport transport_;
  std::atomic<bool> reached_ = false;
  std::atomic<std::chrono::seconds> clockOffset_ = {};
  std::mutex mutex_;
  std::set<std::string> everWarned_;
  std::vector<std::string> warnings_;
};

}  // namespace gangline
