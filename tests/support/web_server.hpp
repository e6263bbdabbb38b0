#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace gangline::test {

struct WebRequest {
  std::string method;
  std::string target;
  std::string body;
  std::map<std::string, std::string> headers;  ///< By lower-case name.
};

struct WebReply {
  int status = 200;  ///< 0 closes the connection unanswered.
  std::string body = "{}";
  std::map<std::string, std::string> headers = {};
};

/// An HTTP server on loopback, with a thread for each connection. A CONNECT that is answered with 200 becomes
/// a tunnel to that port on loopback.
class WebServer {
 public:
  /// With `pem`, a file with a certificate and its key, it speaks TLS.
  explicit WebServer(std::function<WebReply(const WebRequest&)> answer, const std::string& pem = "");
  WebServer(const WebServer&) = delete;
  WebServer& operator=(const WebServer&) = delete;
  /// Waits for the answers under way.
  ~WebServer();

  [[nodiscard]] std::string url() const;
  [[nodiscard]] std::vector<WebRequest> requests() const;
  [[nodiscard]] std::size_t connections() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// A Kubernetes Status.
WebReply statusReply(int code, const std::string& message, const std::string& reason = "");

}  // namespace gangline::test
