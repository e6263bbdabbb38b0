#include "web/connection.hpp"

#include <optional>

#include <boost/asio/post.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <boost/beast/ssl/ssl_stream.hpp>

namespace gangline::web {
namespace {

namespace http = boost::beast::http;
using Socket = boost::asio::ip::tcp::socket;
using Failure = boost::system::error_code;

/// An AdmissionReview holds an object and its old version, and the API server allows 3 MiB for each.
constexpr std::size_t mostBodyBytes = std::size_t{7} << 20U;
/// Bodies larger than this share `mostPromisedBytes`.
constexpr std::size_t smallBodyBytes = std::size_t{128} << 10U;
/// Parsed, a body takes ten times its size.
constexpr std::size_t mostPromisedBytes = 2 * mostBodyBytes;
/// Longer than the 90 seconds after which Go's clients hang up, so that the server never closes a connection
/// just as a client sends a request on it.
constexpr Duration mostIdleTime = std::chrono::minutes(2);

class Conversation final : public Connection, public std::enable_shared_from_this<Conversation> {
 public:
  Conversation(Socket socket, House& house)
      : house_(house),
        context_(house.certificates.current()),
        stream_(std::move(socket), *context_),
        timer_(stream_.get_executor()) {}
  Conversation(const Conversation&) = delete;
  Conversation& operator=(const Conversation&) = delete;
  ~Conversation() override {
    house_.bytesPromised -= promised_;
    const std::scoped_lock lock(house_.mutex);
    house_.connections.erase(this);
  }

  void start() {
    hangUpIn(house_.options.patienceWithClients);
    stream_.async_handshake(
        boost::asio::ssl::stream_base::server, [self = shared_from_this()](const Failure& failure) {
          if (failure) return;
          self->isTrusted_ = self->house_.certificates.trusts(self->stream_.native_handle());
          self->readHeader();
        });
  }

  void dismiss() override {
    boost::asio::post(timer_.get_executor(), [self = shared_from_this()] {
      if (self->silentSince.load() != Deadline::max()) self->hangUp();
    });
  }

 private:
  using Stage = void (Conversation::*)();

  /// One type for all transfers, since each further one costs seconds of compiling.
  struct Then {
    std::shared_ptr<Conversation> self;
    Stage next;

    void operator()(const Failure& failure, std::size_t /*bytes*/) const {
      if (failure) {
        self->fail(failure);
      } else {
        std::invoke(next, *self);
      }
    }
  };

  Then then(Stage next) { return {shared_from_this(), next}; }

  /// Runs `stage` after `delay`, and cancels whatever the previous call scheduled.
  void after(Duration delay, Stage stage) {
    timer_.expires_after(delay);
    timer_.async_wait([weak = weak_from_this(), stage, turn = ++timerTurn_](const Failure& failure) {
      const auto self = weak.lock();
      if (self && !failure && self->timerTurn_ == turn) std::invoke(stage, *self);
    });
  }

  void hangUpIn(Duration delay) { after(delay, &Conversation::hangUp); }

  void hangUp() {
    Failure ignored;
    ignored = stream_.next_layer().close(ignored);
  }

  void awaitRequest() {
    if (!response_.keep_alive()) return;
    response_ = {};
    silentSince = std::chrono::steady_clock::now();
    hangUpIn(buffer_.size() == 0 ? mostIdleTime : house_.options.patienceWithClients);
    if (buffer_.size() > 0) {
      readHeader();
      return;
    }
    constexpr std::size_t tlsRecord = 16384;
    stream_.async_read_some(buffer_.prepare(tlsRecord),
                            [self = shared_from_this()](const Failure& failure, std::size_t bytes) {
                              if (failure) return;
                              self->buffer_.commit(bytes);
                              self->hangUpIn(self->house_.options.patienceWithClients);
                              self->readHeader();
                            });
  }

  void readHeader() {
    parser_ = std::make_unique<http::request_parser<http::string_body>>();
    parser_->body_limit(isTrusted_ ? mostBodyBytes : smallBodyBytes);
    http::async_read_some(stream_, buffer_, *parser_, then(&Conversation::makeRoom));
  }

  void makeRoom() {
    const std::size_t bytes = parser_->chunked() ? mostBodyBytes : parser_->content_length().value_or(0);
    // Before Boost 1.75, the parser forgets its limit for a body that it has not begun.
    if (bytes > (isTrusted_ ? mostBodyBytes : smallBodyBytes)) {
      fail(http::error::body_limit);
      return;
    }
    promised_ = bytes > smallBodyBytes ? bytes : 0;
    const std::size_t promisedToAll = house_.bytesPromised += promised_;
    if (promisedToAll > mostPromisedBytes && promised_ > 0) {
      send({503, "too many large requests at once\n"}, false);
      return;
    }
    parser_->eager(true);
    readBody();
  }

  void readBody() {
    if (parser_->is_done()) {
      handle();
    } else {
      http::async_read_some(stream_, buffer_, *parser_, then(&Conversation::readBody));
    }
  }

  void fail(const Failure& failure) {
    const bool isMalformed = failure.category() == make_error_code(http::error::bad_method).category() &&
                             failure != http::error::end_of_stream && failure != http::error::partial_message;
    if (isMalformed) send({failure == http::error::body_limit ? 413 : 400, failure.message() + "\n"}, false);
  }

  void handle() {
    silentSince = Deadline::max();
    auto message = parser_->release();
    const std::string target(message.target());
    const auto mark = std::min(target.find('?'), target.size());
    Request request{std::string(message.method_string()), target.substr(0, mark),
                    target.substr(std::min(mark + 1, target.size())), std::move(message.body()), isTrusted_};
    keepsAlive_ = message.keep_alive();
    const auto respond = [weak = weak_from_this(), number = ++requests_](Response response) {
      const auto self = weak.lock();
      if (!self) return;
      boost::asio::post(self->timer_.get_executor(),
                        [self, number, response = std::move(response)]() mutable {
                          if (self->requests_ == number && self->deferred_) {
                            self->send(std::move(response), self->keepsAlive_);
                          }
                        });
    };

    Outcome outcome;
    try {
      outcome = house_.handler(std::move(request), respond);
    } catch (const std::exception& error) {
      outcome = Response{500, std::string(error.what()) + "\n"};
    }
    if (auto* deferral = std::get_if<Deferral>(&outcome)) {
      giveUp_ = std::move(deferral->giveUp);
      deferred_ = shared_from_this();
      after(deferral->patience, &Conversation::giveUp);
    } else {
      send(std::get<Response>(std::move(outcome)), keepsAlive_);
    }
  }

  void giveUp() { send(giveUp_(), keepsAlive_); }

  void send(Response response, bool keepsAlive) {
    house_.bytesPromised -= std::exchange(promised_, 0);
    response_.result(static_cast<unsigned>(response.status));
    response_.set(http::field::content_type, response.contentType);
    response_.keep_alive(keepsAlive && !house_.isShedding);
    response_.body() = std::move(response.body);
    response_.prepare_payload();
    hangUpIn(house_.options.patienceWithClients);
    http::async_write(stream_, response_, then(&Conversation::awaitRequest));
    giveUp_ = {};
    deferred_.reset();
  }

  House& house_;
  Certificates::Context context_;
  boost::beast::ssl_stream<Socket> stream_;
  boost::asio::steady_timer timer_;
  std::size_t timerTurn_ = 0;
  bool isTrusted_ = false;

  boost::beast::flat_buffer buffer_;
  std::unique_ptr<http::request_parser<http::string_body>> parser_;
  std::size_t promised_ = 0;
  std::size_t requests_ = 0;
  bool keepsAlive_ = false;
  std::function<Response()> giveUp_;
  /// While a response is deferred, no transfer keeps this alive.
  std::shared_ptr<Conversation> deferred_;
  http::response<http::string_body> response_;
};

}  // namespace

std::vector<std::shared_ptr<Connection>> House::present() {
  // Declared before the lock, because destroying a connection takes the same lock.
  std::vector<std::shared_ptr<Connection>> all;
  const std::scoped_lock lock(mutex);
  for (const auto& [key, weak] : connections) {
    if (auto connection = weak.lock()) all.push_back(std::move(connection));
  }
  return all;
}

void converse(Socket socket, House& house) {
  const auto executor = socket.get_executor();
  const auto conversation = std::make_shared<Conversation>(std::move(socket), house);
  boost::asio::post(executor, [conversation] { conversation->start(); });
  const std::scoped_lock lock(house.mutex);
  house.connections.emplace(conversation.get(), conversation);
}

}  // namespace gangline::web
