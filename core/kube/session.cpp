#include "kube/session.hpp"

#include <algorithm>
#include <random>
#include <utility>

#include "kube/backoff.hpp"
#include "manifest/json_reader.hpp"
#include "manifest/text.hpp"
#include "manifest/tree_builder.hpp"

namespace gangline {
namespace {

using namespace std::chrono_literals;

/// So that requests that failed together do not come back together.
Duration withJitter(Duration delay) {
  thread_local std::minstd_rand dice{std::random_device()()};
  return delay + Duration(std::uniform_int_distribution<Duration::rep>(0, delay.count() / 4)(dice));
}

/// A webhook's or a gateway's message may repeat what it was sent.
void redact(std::string& text, const Credential& credential) {
  const std::string secret = credential.authorization.substr(credential.authorization.find(' ') + 1);
  constexpr std::size_t shortestSecret = 8;  // A shorter one would match ordinary words.
  if (secret.size() < shortestSecret) return;
  for (auto at = text.find(secret); at != npos; at = text.find(secret, at + 1)) {
    text.replace(at, secret.size(), "...");
  }
}

void redact(HttpResponse& response, const Credential& credential) {
  if (response.status / 100 != 2) redact(response.body, credential);
  for (auto& warning : response.warnings) redact(warning, credential);
}

bool mayRetry(const HttpRequest& request, const HttpResponse& response) {
  // Part of a stream may have been taken already, so it cannot start over.
  const bool isBrokenStream = request.receive && response.fault != HttpResponse::Fault::none;
  // After a stop, the caller should hear that a write is in doubt rather than that it was stopped.
  return request.mayRepeat && !isBrokenStream && !request.stop.stop_requested();
}

}  // namespace

std::optional<Duration> backoffAfter(const HttpResponse& response, int attempts, bool reachedBefore) {
  int mostAttempts = 1;
  switch (response.fault) {
    case HttpResponse::Fault::none:
      if (response.status >= 500 && response.status != 501) mostAttempts = 6;
      if (response.status == 429) mostAttempts = 10;
      break;
    case HttpResponse::Fault::unreachable:  // At first that is a wrong address; later, a restart.
      if (reachedBefore) mostAttempts = 8;
      break;
    case HttpResponse::Fault::dropped:
      mostAttempts = 6;
      break;
    case HttpResponse::Fault::timedOut:
      mostAttempts = 2;
      break;
    default:
      break;
  }
  if (attempts >= mostAttempts) return std::nullopt;
  if (response.retryAfter) return std::min<Duration>(*response.retryAfter, 1min);
  return Backoff{100ms, 5s}.after(attempts);
}

Session::Session(Access access, Duration requestTimeout, std::size_t mostUnderWay)
    : access_(std::move(access)),
      requestTimeout_(requestTimeout),
      mostUnderWay_(mostUnderWay),
      credentials_(access_.login, access_.user),
      transport_(access_.endpoint) {}

Json Session::call(HttpRequest request, const std::string& purpose,
                   const std::function<void(const std::string&)>& onWarning,
                   const std::function<Json(std::string)>& parse) {
  request.headers.insert(request.headers.end(), access_.login.impersonation.begin(),
                         access_.login.impersonation.end());
  const bool hasUsersTimeout = !request.receive && request.timeout == Duration();
  if (hasUsersTimeout) request.timeout = requestTimeout_;
  bool renewed = false;
  for (int attempts = 1;; ++attempts) {
    throwIfStopped(request.stop);
    const Credential credential = credentials_.current(request.stop);
    HttpResponse response =
        request.receive ? transport_.send(request, credential) : sendInTurn(request, credential);
    redact(response, credential);
    if (onWarning) std::ranges::for_each(response.warnings, onWarning);
    if (response.status / 100 == 2) {
      try {
        if (request.receive) return nullptr;
        return parse ? parse(std::move(response.body)) : readJson(response.body);
      } catch (const SyntaxError&) {
        response.body.clear();
      }
    }
    if (response.status == 401 && !std::exchange(renewed, true) && credentials_.reject(credential)) continue;
    const auto delay =
        mayRetry(request, response) ? backoffAfter(response, attempts, reached_) : std::nullopt;
    if (!delay) throw ApiError::of(response, purpose, access_, hasUsersTimeout);
    pause(withJitter(*delay), request.stop);
  }
}

Timestamp Session::now() const { return timeNow() + clockOffset_.load(); }

HttpResponse Session::sendInTurn(const HttpRequest& request, const Credential& credential) {
  std::unique_lock lock(mutex_);
  turnEnded_.wait(lock, [&] { return underWay_ < mostUnderWay_; });
  ++underWay_;
  lock.unlock();
  const auto endTurn = [](Session* session) {
    const std::scoped_lock again(session->mutex_);
    --session->underWay_;
    session->turnEnded_.notify_one();
  };
  const std::unique_ptr<Session, decltype(endTurn)> turn(this, endTurn);

  throwIfStopped(request.stop);
  if (request.beforeSending) request.beforeSending();
  HttpResponse response = transport_.send(request, credential);
  if (response.status != 0) reached_ = true;
  if (response.date) clockOffset_ = *response.date - timeNow();
  return response;
}

}  // namespace gangline
