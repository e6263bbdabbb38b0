#include "kube/transport.hpp"

#include <exception>
#include <mutex>
#include <new>
#include <system_error>

#include "kube/libcurl.hpp"
#include "kube/url.hpp"
#include "manifest/text.hpp"

namespace gangline {
namespace {

using namespace std::chrono_literals;
using Fault = HttpResponse::Fault;
using EasyHandle = std::unique_ptr<CURL, decltype(&curl_easy_cleanup)>;
using CurlList = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

constexpr Duration connectTimeout = 10s;
/// After a stop, a write gets this long to be answered: a rollback should know whether it happened.
constexpr Duration patienceWithWrites = 3s;

CurlList listOf(const std::vector<std::string>& lines) {
  CurlList list(nullptr, curl().slistFreeAll);
  for (const auto& line : lines) {
    curl_slist* head = curl().slistAppend(list.get(), line.c_str());
    if (head == nullptr) throw std::bad_alloc();
    if (!list) list.reset(head);
  }
  return list;
}

void setBlob(CURL* handle, CURLoption option, const std::string& bytes) {
  curl_blob blob{const_cast<char*>(bytes.data()), bytes.size(), CURL_BLOB_COPY};
  if (!bytes.empty()) curl().easySetopt(handle, option, &blob);
}

Fault faultOf(CURLcode code) {
  switch (code) {
    case CURLE_COULDNT_RESOLVE_PROXY:
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_CONNECT:
    case CURLE_UNSUPPORTED_PROTOCOL:
    case CURLE_URL_MALFORMAT:
    case CURLE_PROXY:
      return Fault::unreachable;
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
      return Fault::untrusted;
    case CURLE_SSL_CERTPROBLEM:
      return Fault::badKey;
    case CURLE_OPERATION_TIMEDOUT:
    case CURLE_ABORTED_BY_CALLBACK:
      return Fault::timedOut;
    default:
      return Fault::dropped;
  }
}

/// One request on one handle.
class Exchange {
 public:
  Exchange(CURL* handle, const HttpRequest& request) : handle_(handle), request_(request) {}

  HttpResponse perform() {
    curl().easySetopt(handle_, CURLOPT_WRITEFUNCTION, &Exchange::onData);
    curl().easySetopt(handle_, CURLOPT_WRITEDATA, this);
    curl().easySetopt(handle_, CURLOPT_XFERINFOFUNCTION, &Exchange::onProgress);
    curl().easySetopt(handle_, CURLOPT_XFERINFODATA, this);
    curl().easySetopt(handle_, CURLOPT_NOPROGRESS, 0L);
    const CURLcode code = curl().easyPerform(handle_);
    if (thrown_) std::rethrow_exception(thrown_);
    if (code == CURLE_ABORTED_BY_CALLBACK && request_.method == "GET") throwIfStopped(request_.stop);
    if (code == CURLE_OK || hadEnough_) {
      readHeaders();
    } else {
      explain(code);
    }
    return std::move(response_);
  }

 private:
  static std::size_t onData(char* data, std::size_t /*one*/, std::size_t size, void* self) noexcept {
    auto& exchange = *static_cast<Exchange*>(self);
    try {
      return exchange.take({data, size}) ? size : 0;
    } catch (...) {
      exchange.thrown_ = std::current_exception();
      return 0;
    }
  }

  static int onProgress(void* self, curl_off_t /*toGet*/, curl_off_t /*got*/, curl_off_t /*toSend*/,
                        curl_off_t /*sent*/) noexcept {
    auto& exchange = *static_cast<Exchange*>(self);
    if (!exchange.request_.stop.stop_requested()) return 0;
    if (!exchange.giveUp_) {
      exchange.giveUp_ = deadlineIn(exchange.request_.method == "GET" ? 0s : patienceWithWrites);
    }
    return timeUntil(*exchange.giveUp_) == 0s ? 1 : 0;
  }

  bool take(std::string_view data) {
    if (request_.receive && number(CURLINFO_RESPONSE_CODE) == 200) {
      hadEnough_ = !request_.receive(data);
      return !hadEnough_;
    }
    response_.body += data;
    return response_.body.size() <= request_.mostBytes;
  }

  [[nodiscard]] long number(CURLINFO which) const {
    long value = 0;
    curl().easyGetinfo(handle_, which, &value);
    return value;
  }

  [[nodiscard]] std::vector<std::string> headers(const char* name) const {
    std::vector<std::string> values;
    curl_header* header = nullptr;
    while (curl().easyHeader(handle_, name, values.size(), CURLH_HEADER, -1, &header) == CURLHE_OK) {
      values.emplace_back(header->value);
    }
    return values;
  }

  void readHeaders() {
    response_.status = static_cast<int>(number(CURLINFO_RESPONSE_CODE));
    curl_off_t delay = 0;
    curl().easyGetinfo(handle_, CURLINFO_RETRY_AFTER, &delay);
    if (delay > 0) response_.retryAfter = std::chrono::seconds(std::min<curl_off_t>(delay, 3600));
    for (const auto& date : headers("Date")) {
      const std::time_t time = curl().getdate(date.c_str(), nullptr);
      if (time > 0) response_.date = Timestamp(std::chrono::seconds(time));
    }
    for (const auto& warning : headers("Warning")) {  // 299 - "text"
      const Json text =
          Json::parse(warning.substr(std::min(warning.find('"'), warning.size())), nullptr, false);
      if (text.is_string()) response_.warnings.push_back(text.get<std::string>());
    }
  }

  /// libcurl's own longer message may quote the proxy's password, so it is not used.
  void explain(CURLcode code) {
    response_.fault = response_.body.size() > request_.mostBytes ? Fault::tooLarge : faultOf(code);
    response_.faultText = curl().easyStrerror(code);
    const long tunnel = number(CURLINFO_HTTP_CONNECTCODE);
    if (tunnel >= 300) {
      response_.fault = Fault::unreachable;
      response_.faultText = "the proxy answered " + std::to_string(tunnel);
    } else if (code == CURLE_COULDNT_CONNECT && number(CURLINFO_OS_ERRNO) != 0) {
      response_.faultText = std::generic_category().message(static_cast<int>(number(CURLINFO_OS_ERRNO)));
    } else if (code == CURLE_OPERATION_TIMEDOUT && number(CURLINFO_REQUEST_SIZE) == 0) {
      response_.fault = Fault::unreachable;
    }
  }

  CURL* handle_;
  const HttpRequest& request_;
  HttpResponse response_;
  std::exception_ptr thrown_;
  std::optional<Deadline> giveUp_;
  bool hadEnough_ = false;
};

}  // namespace

struct Transport::State {
  Endpoint endpoint;
  std::string base = endpoint.server;
  std::vector<std::string> headers = {"Accept: application/json", "User-Agent: gangline", "Expect:"};
  CurlList connectTo{nullptr, curl().slistFreeAll};

  // Each handle keeps its own connection.
  std::mutex mutex = {};
  std::vector<EasyHandle> idle = {};

  /// libcurl verifies the name in the URL. So that is the server name, and the connection is redirected.
  void useServerName(const Url& server) {
    Url named = server;
    const std::string& name = endpoint.tlsServerName;
    named.host = name.find(':') == npos ? name : "[" + name + "]";
    base = named.text();
    connectTo = listOf({"::" + server.host + ":"});
    headers.push_back("Host: " + server.authority());
  }

  EasyHandle borrow() {
    const std::scoped_lock lock(mutex);
    if (idle.empty()) idle.emplace_back(curl().easyInit(), curl().easyCleanup);
    EasyHandle handle = std::move(idle.back());
    idle.pop_back();
    if (!handle) throw std::bad_alloc();
    return handle;
  }

  void giveBack(EasyHandle handle) {
    curl().easyReset(handle.get());
    const std::scoped_lock lock(mutex);
    idle.push_back(std::move(handle));
  }

  void aim(CURL* handle, const Credential& credential) const {
    curl().easySetopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl().easySetopt(handle, CURLOPT_PATH_AS_IS, 1L);
    curl().easySetopt(handle, CURLOPT_TCP_KEEPALIVE, 1L);
    curl().easySetopt(handle, CURLOPT_CONNECTTIMEOUT_MS, static_cast<long>(connectTimeout.count()));
    curl().easySetopt(handle, CURLOPT_CONNECT_TO, connectTo.get());
    // With one request at a time on each connection, HTTP/2 only costs more.
    curl().easySetopt(handle, CURLOPT_HTTP_VERSION, static_cast<long>(CURL_HTTP_VERSION_1_1));
    if (endpoint.compresses) curl().easySetopt(handle, CURLOPT_ACCEPT_ENCODING, "gzip");

    curl().easySetopt(handle, CURLOPT_PROXY, endpoint.proxy.c_str());
    curl().easySetopt(handle, CURLOPT_NOPROXY, "");

    curl().easySetopt(handle, CURLOPT_SSLVERSION, static_cast<long>(CURL_SSLVERSION_TLSv1_2));
    curl().easySetopt(handle, CURLOPT_SSL_VERIFYPEER, endpoint.skipsVerification ? 0L : 1L);
    curl().easySetopt(handle, CURLOPT_SSL_VERIFYHOST, endpoint.skipsVerification ? 0L : 2L);
    if (!endpoint.certificateAuthority.empty()) {
      curl().easySetopt(handle, CURLOPT_CAINFO, nullptr);
      curl().easySetopt(handle, CURLOPT_CAPATH, nullptr);
    }
    setBlob(handle, CURLOPT_CAINFO_BLOB, endpoint.certificateAuthority);
    setBlob(handle, CURLOPT_SSLCERT_BLOB, credential.certificate);
    setBlob(handle, CURLOPT_SSLKEY_BLOB, credential.key);
  }
};

Transport::Transport(Endpoint endpoint) : state_(new State{std::move(endpoint)}) {
  const auto server = Url::parse(state_->base);
  if (server && !state_->endpoint.tlsServerName.empty()) state_->useServerName(*server);
}

Transport::~Transport() = default;

HttpResponse Transport::send(const HttpRequest& request, const Credential& credential) {
  std::vector<std::string> lines = state_->headers;
  lines.insert(lines.end(), request.headers.begin(), request.headers.end());
  if (!credential.authorization.empty()) lines.push_back("Authorization: " + credential.authorization);
  const CurlList headers = listOf(lines);

  EasyHandle owned = state_->borrow();
  CURL* handle = owned.get();
  state_->aim(handle, credential);
  curl().easySetopt(handle, CURLOPT_URL, (state_->base + request.target).c_str());
  curl().easySetopt(handle, CURLOPT_CUSTOMREQUEST, request.method.c_str());
  curl().easySetopt(handle, CURLOPT_HTTPHEADER, headers.get());
  curl().easySetopt(handle, CURLOPT_TIMEOUT_MS, static_cast<long>(request.timeout.count()));
  if (!request.body.empty()) {
    curl().easySetopt(handle, CURLOPT_POSTFIELDS, request.body.data());
    curl().easySetopt(handle, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
  }
  HttpResponse response = Exchange(handle, request).perform();
  state_->giveBack(std::move(owned));
  return response;
}

}  // namespace gangline
