#include "support/web_server.hpp"

#include <list>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>

#include "gangline/json.hpp"
#include "manifest/text.hpp"

namespace gangline::test {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using Socket = asio::ip::tcp::socket;

asio::ip::tcp::endpoint loopback(int port) {
  return {asio::ip::address_v4::loopback(), static_cast<unsigned short>(port)};
}

/// Also wakes a thread that is reading from it.
void hangUp(int socket) { shutdown(socket, SHUT_RDWR); }

void pump(Socket& from, Socket& to) {
  std::array<char, 8192> buffer{};
  for (boost::system::error_code failure; !failure;) {
    const std::size_t bytes = from.read_some(asio::buffer(buffer), failure);
    if (!failure) asio::write(to, asio::buffer(buffer, bytes), failure);
  }
  hangUp(to.native_handle());
}

}  // namespace

struct WebServer::State {
  std::function<WebReply(const WebRequest&)> answer;
  asio::io_context io{};
  std::optional<asio::ssl::context> tls = {};
  asio::ip::tcp::acceptor acceptor{io, loopback(0)};
  std::mutex mutex = {};
  std::vector<WebRequest> requests = {};
  std::list<Socket> sockets = {};
  std::vector<std::jthread> servers = {};
  std::jthread listener = {};

  void listen() {
    for (;;) {
      boost::system::error_code failure;
      Socket accepted = acceptor.accept(failure);
      if (failure) return;

      const std::scoped_lock lock(mutex);
      servers.emplace_back([this, &socket = sockets.emplace_back(std::move(accepted))] { serve(socket); });
    }
  }

  void serve(Socket& socket) {
    try {
      socket.set_option(asio::ip::tcp::no_delay(true));
      if (tls) {
        asio::ssl::stream<Socket&> secure(socket, *tls);
        secure.handshake(asio::ssl::stream_base::server);
        converse(secure);
      } else if (const int port = converse(socket); port != 0) {
        Socket onward(io);
        onward.connect(loopback(port));
        const std::jthread back([&] { pump(onward, socket); });
        pump(socket, onward);
      }
    } catch (const boost::system::system_error&) {
      hangUp(socket.native_handle());  // The client has gone.
    }
    hangUp(socket.native_handle());
  }

  /// Returns the port to tunnel to, if any.
  int converse(auto& stream) {
    for (boost::beast::flat_buffer buffer;;) {
      http::request<http::string_body> message;
      http::read(stream, buffer, message);
      WebRequest request{
          std::string(message.method_string()), std::string(message.target()), message.body(), {}};
      for (const auto& field : message) {
        request.headers[lowerCase(std::string(field.name_string()))] = std::string(field.value());
      }
      {
        const std::scoped_lock lock(mutex);
        requests.push_back(request);
      }
      WebReply reply = answer(request);
      if (reply.status == 0) return 0;
      const bool tunnels = request.method == "CONNECT" && reply.status == 200;
      reply.headers.insert(
          {{"Content-Length", std::to_string(reply.body.size())}, {"Content-Type", "application/json"}});
      std::string text = "HTTP/1.1 " + std::to_string(reply.status) + " -\r\n";
      for (const auto& [name, value] : reply.headers) {
        text.append(name).append(": ").append(value).append("\r\n");
      }
      asio::write(stream, asio::buffer(text + "\r\n" + (tunnels ? "" : reply.body)));
      if (tunnels) return std::stoi(request.target.substr(request.target.rfind(':') + 1));
    }
  }
};

WebServer::WebServer(std::function<WebReply(const WebRequest&)> answer, const std::string& pem)
    : state_(new State{std::move(answer)}) {
  if (!pem.empty()) {
    asio::ssl::context& tls = state_->tls.emplace(asio::ssl::context::tls_server);
    tls.use_certificate_chain_file(pem);
    tls.use_private_key_file(pem, asio::ssl::context::pem);
  }
  state_->listener = std::jthread([this] { state_->listen(); });
}

WebServer::~WebServer() {
  hangUp(state_->acceptor.native_handle());
  state_->listener = {};
  for (auto& socket : state_->sockets) hangUp(socket.native_handle());
  state_->servers.clear();
}

std::string WebServer::url() const {
  return (state_->tls ? "https" : "http") +
         ("://127.0.0.1:" + std::to_string(state_->acceptor.local_endpoint().port()));
}

std::vector<WebRequest> WebServer::requests() const {
  const std::scoped_lock lock(state_->mutex);
  return state_->requests;
}

std::size_t WebServer::connections() const {
  const std::scoped_lock lock(state_->mutex);
  return state_->sockets.size();
}

WebReply statusReply(int code, const std::string& message, const std::string& reason) {
  return {
      code,
      Json{{"apiVersion", "v1"}, {"kind", "Status"}, {"code", code}, {"message", message}, {"reason", reason}}
          .dump()};
}

}  // namespace gangline::test
