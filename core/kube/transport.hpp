#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "kube/access.hpp"
#include "manifest/limits.hpp"
#include "system/clock.hpp"

namespace gangline {

struct HttpRequest {
  std::string method;
  std::string target;  ///< Path and query, already escaped.
  std::string body = {};
  std::vector<std::string> headers = {};
  Duration timeout = {};  ///< Zero is none.
  std::stop_token stop = {};
  /// Takes a successful answer's body piece by piece, and ends it by returning false.
  std::function<bool(std::string_view)> receive = {};
  std::size_t mostBytes = limits::inputBytes;  ///< Of an answer that `receive` does not take.

  // For the Session.
  bool mayRepeat = true;
  std::function<void()> beforeSending = {};
};

struct HttpResponse {
  /// Why no whole answer came. After `dropped` and `timedOut`, the server may have acted.
  enum class Fault { none, unreachable, untrusted, badKey, dropped, timedOut, tooLarge };

  Fault fault = Fault::none;
  std::string faultText;  ///< A few words, which hold no credentials.

  int status = 0;
  std::string body;
  std::optional<Duration> retryAfter;
  std::optional<Timestamp> date;
  std::vector<std::string> warnings;
};

/// HTTP over libcurl, for any number of threads. Connections stay open between requests.
class Transport {
 public:
  explicit Transport(Endpoint endpoint);
  Transport(const Transport&) = delete;
  Transport& operator=(const Transport&) = delete;
  ~Transport();

  /// When a kept connection dies unanswered, libcurl sends the request once more without saying so.
  HttpResponse send(const HttpRequest& request, const Credential& credential);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gangline
