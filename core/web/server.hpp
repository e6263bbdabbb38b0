#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <variant>

#include "system/clock.hpp"

namespace gangline::web {

struct Request {
  std::string method;
  std::string path;
  std::string query;
  std::string body;
  /// True if the client has shown the required certificate, or if no certificate is required.
  bool isTrusted = false;
};

struct Response {
  int status = 200;
  std::string body = {};
  const char* contentType = "text/plain; charset=utf-8";
};

/// A handler returns this to respond later, through `Respond`. If no response has come within `patience`, the
/// server sends what `giveUp` returns.
struct Deferral {
  Duration patience;
  std::function<Response()> giveUp;
};

/// Sends a deferred response. May be called from any thread while the server exists. A call that comes too
/// late does nothing.
using Respond = std::function<void(Response)>;
using Outcome = std::variant<Response, Deferral>;
/// Called on the threads that serve all connections, so it must not wait for anything.
using Handler = std::function<Outcome(Request, Respond)>;

/// PEM files. They are read again when they change.
struct TlsFiles {
  std::filesystem::path certificate;
  std::filesystem::path key;
  std::filesystem::path clientAuthority;  ///< Without it, every client is trusted.
  std::string clientName;                 ///< The common name that a trusted client must have, if any.
};

struct ServerOptions {
  std::string listen;  ///< `HOST:PORT`
  TlsFiles tls;
  /// At this limit, a new connection replaces the connection that has been silent longest.
  std::size_t mostConnections = 512;
  /// The timeout for a handshake, for a whole request once it has begun, and for the client to read a
  /// response.
  Duration patienceWithClients = std::chrono::seconds(10);
};

/// HTTP/1.1 over TLS.
class Server {
 public:
  /// Listens, and serves on threads of its own. Throws Error.
  Server(ServerOptions options, Handler handler, std::function<void(const std::string&, bool isBad)> tell);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  /// The address that the server listens on. If port 0 was asked for, this has the port that the system
  /// chose.
  [[nodiscard]] std::string address() const;

  /// From now on each response ends its connection, so that clients move to another server.
  void shedConnections();
  /// Stops accepting requests, and returns once the requests in progress have been answered.
  void finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gangline::web
