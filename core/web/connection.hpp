#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include <boost/asio/ip/tcp.hpp>

#include "web/certificates.hpp"

namespace gangline::web {

/// A client's connection, as the server that holds it sees it.
class Connection {
 public:
  virtual ~Connection() = default;

  /// Closes the connection, unless one of its requests is being answered. Thread-safe.
  virtual void dismiss() = 0;

  /// When the server began to wait for the client; `max` while the client is waiting for the server.
  std::atomic<Deadline> silentSince = std::chrono::steady_clock::now();
};

/// What a server's connections share.
struct House {
  ServerOptions options;
  Handler handler;
  Certificates certificates;
  std::atomic<bool> isShedding = false;
  /// The total size of the large request bodies that are being read.
  std::atomic<std::size_t> bytesPromised = 0;

  std::mutex mutex = {};
  std::map<const Connection*, std::weak_ptr<Connection>> connections = {};

  [[nodiscard]] std::vector<std::shared_ptr<Connection>> present();
};

/// Serves the client until either side ends it. The socket's executor must be a strand.
void converse(boost::asio::ip::tcp::socket socket, House& house);

}  // namespace gangline::web
