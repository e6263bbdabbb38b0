#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "kube/api_error.hpp"
#include "kube/credentials.hpp"
#include "kube/transport.hpp"

namespace gangline {

/// How many requests a command has under way at most, besides watches.
inline constexpr std::size_t parallelRequests = 16;

/// How long to wait before trying again, after `attempts` have failed. Empty if the request is not to be
/// retried. Every request that gangline makes is safe to repeat.
std::optional<Duration> backoffAfter(const HttpResponse& response, int attempts, bool reachedBefore);

/// Authenticated requests to one API server, repeated while that may help. It is thread-safe.
class Session {
 public:
  Session(Access access, Duration requestTimeout, std::size_t mostUnderWay = parallelRequests);

  /// The answer's JSON; null for one that `request.receive` took. Throws ApiError, or Error when stopped.
  /// `parse` reads the body in place of `readJson`.
  Json call(HttpRequest request, const std::string& purpose,
            const std::function<void(const std::string&)>& onWarning = {},
            const std::function<Json(std::string)>& parse = {});

  [[nodiscard]] const Access& access() const { return access_; }
  /// The server's clock, by which objects' ages are true even when this machine's is wrong.
  [[nodiscard]] Timestamp now() const;

 private:
  HttpResponse sendInTurn(const HttpRequest& request, const Credential& credential);

  Access access_;
  Duration requestTimeout_;
  std::size_t mostUnderWay_;
  CredentialProvider credentials_;
  Transport transport_;
  std::atomic<bool> reached_ = false;
  std::atomic<std::chrono::seconds> clockOffset_ = {};
  std::mutex mutex_;
  std::condition_variable turnEnded_;
  std::size_t underWay_ = 0;
};

}  // namespace gangline
