#include "web/server.hpp"

#include <algorithm>
#include <sstream>
#include <thread>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/v6_only.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/strand.hpp>
#include <fmt/core.h>

#include "gangline/error.hpp"
#include "manifest/text.hpp"
#include "web/connection.hpp"

namespace gangline::web {
namespace {

namespace asio = boost::asio;
using Tcp = asio::ip::tcp;

/// With no host, every address of both families.
Tcp::endpoint endpointOf(const std::string& text) {
  const auto colon = text.rfind(':');
  std::string host = text.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  if (host == "localhost") host = "127.0.0.1";

  boost::system::error_code failure;
  const auto address = asio::ip::make_address(host.empty() ? "::" : host, failure);
  const auto port = parseNumber<unsigned short>(std::string_view(text).substr(colon + 1));
  if (colon == npos || failure || !port) {
    throw Error(
        {fmt::format("cannot listen on {}; write an IP address and a port, like 127.0.0.1:8443 or :8443",
                     inQuotes(text))});
  }
  return {address, *port};
}

}  // namespace

struct Server::State {
  House house;
  std::function<void(const std::string&, bool)> tell;
  asio::io_context io{};
  Tcp::acceptor acceptor{asio::make_strand(io)};
  asio::steady_timer breather{acceptor.get_executor()};
  std::string address = {};
  std::vector<std::jthread> threads = {};

  void listen() {
    const std::string& wanted = house.options.listen;
    Tcp::endpoint endpoint = endpointOf(wanted);
    try {
      boost::system::error_code noIpv6;
      if (wanted.starts_with(':') && acceptor.open(Tcp::v6(), noIpv6)) {
        endpoint.address(asio::ip::address_v4());
      }
      if (!acceptor.is_open()) acceptor.open(endpoint.protocol());
      if (wanted.starts_with(':') && !noIpv6) acceptor.set_option(asio::ip::v6_only(false));
      acceptor.set_option(Tcp::acceptor::reuse_address(true));
      acceptor.bind(endpoint);
      acceptor.listen();
    } catch (const boost::system::system_error& error) {
      throw Error(
          {fmt::format("cannot listen on {}: {}; choose another address", wanted, error.code().message())});
    }
    address = (std::ostringstream() << acceptor.local_endpoint()).str();
  }

  void accept() {
    const Tcp::socket::executor_type strand = asio::make_strand(io);
    acceptor.async_accept(strand, [this](const boost::system::error_code& failure, Tcp::socket socket) {
      if (!acceptor.is_open()) return;
      if (failure) {  // Out of descriptors, most likely.
        tell("cannot take a connection: " + failure.message(), true);
        breather.expires_after(std::chrono::milliseconds(100));
        breather.async_wait([this](const boost::system::error_code& /*cancelled*/) { accept(); });
        return;
      }
      accept();
      boost::system::error_code gone;
      if (!socket.set_option(Tcp::no_delay(true), gone) && makeRoom()) converse(std::move(socket), house);
    });
  }

  /// At the connection limit, closes the connection that has been silent longest, so that idle clients cannot
  /// keep out clients that have requests.
  bool makeRoom() {
    auto present = house.present();
    if (present.size() < house.options.mostConnections) return true;
    const auto& quietest =
        *std::ranges::min_element(present, {}, [](const auto& one) { return one->silentSince.load(); });
    Deadline since = quietest->silentSince;
    if (since == Deadline::max()) return false;
    // Resets the silence, so that the next new connection evicts a different one even if this one is still
    // open.
    quietest->silentSince.compare_exchange_strong(since, std::chrono::steady_clock::now());
    quietest->dismiss();
    return true;
  }

  void serve() {
    for (;;) {
      try {
        io.run();
        return;
      } catch (const std::exception& error) {
        tell(fmt::format("a connection has failed: {}", error.what()), true);
      }
    }
  }
};

Server::Server(ServerOptions options, Handler handler, std::function<void(const std::string&, bool)> tell)
    : state_(new State{{options, std::move(handler), Certificates(options.tls, tell)}, std::move(tell)}) {
  state_->listen();
  state_->accept();
  const unsigned count = std::clamp(std::thread::hardware_concurrency(), 2U, 4U);
  for (unsigned i = 0; i < count; ++i) state_->threads.emplace_back([this] { state_->serve(); });
}

Server::~Server() {
  try {
    finish();
  } catch (const std::exception&) {
    state_->io.stop();
  }
}

std::string Server::address() const { return state_->address; }

void Server::shedConnections() { state_->house.isShedding = true; }

void Server::finish() {
  if (state_->threads.empty()) return;
  shedConnections();
  asio::post(state_->acceptor.get_executor(), [this] {
    state_->acceptor.close();
    for (const auto& connection : state_->house.present()) connection->dismiss();
  });
  state_->threads.clear();
}

}  // namespace gangline::web
