#include "kube/api_error.hpp"

#include <fmt/core.h>

#include "manifest/json_reader.hpp"
#include "manifest/text.hpp"
#include "manifest/tree.hpp"
#include "manifest/tree_builder.hpp"

namespace gangline {
namespace {

using Reason = ApiError::Reason;

/// What stands between `before` and the next quotation mark.
std::string_view quotedAfter(std::string_view text, std::string_view before) {
  const auto start = text.find(before);
  if (start == npos) return "";
  text.remove_prefix(start + before.size());
  return text.substr(0, text.find('"'));
}

/// Every authoriser's denial has one form, and the Status tells it from admission's in no other way:
/// `User "ann" cannot list resource "jobs" in API group "batch" in the namespace "ml"`.
std::string rightMissingIn(std::string_view message) {
  const std::string_view action = quotedAfter(message, "\" cannot ");
  if (message.find("forbidden: User \"") == npos || action.empty()) return "";
  const std::string_view verb = action.substr(0, action.find(' '));
  const std::string_view group = quotedAfter(message, " in API group \"");
  const std::string_view what = quotedAfter(message, action.ends_with("path ") ? " path \"" : " resource \"");
  return fmt::format("{} {}{}{}", verb, what, group.empty() ? "" : ".", group);
}

Json statusIn(const std::string& body) {
  try {
    Json status = readJson(body);
    return textAt(status, {"kind"}) == "Status" ? std::move(status) : Json();
  } catch (const SyntaxError&) {
    return nullptr;
  }
}

Reason reasonOf(const HttpResponse& response, const Json& status) {
  const std::string_view message = textAt(status, {"message"});
  if (response.fault != HttpResponse::Fault::none || response.status >= 500) return Reason::noAnswer;
  switch (response.status) {
    case 400:
    case 413:
    case 422:
      return message.find("denied") == npos ? Reason::invalid : Reason::refused;
    case 401:
      return Reason::unauthenticated;
    case 403:
      if (!rightMissingIn(message).empty()) return Reason::denied;
      return isQuotaRefusal(message) ? Reason::overQuota : Reason::refused;
    case 404:
      if (textAt(status, {"details", "name"}).empty()) return Reason::noResource;
      return textAt(status, {"details", "kind"}) == "namespaces" ? Reason::noNamespace : Reason::notFound;
    case 409:
      return textAt(status, {"reason"}) == "AlreadyExists" ? Reason::exists : Reason::conflict;
    case 410:
      return Reason::expired;
    default:
      return Reason::refused;
  }
}

std::string sentenceForFault(const HttpResponse& response, const std::string& purpose, const Access& access) {
  const std::string& server = access.endpoint.server;
  switch (response.fault) {
    case HttpResponse::Fault::untrusted:
      return fmt::format(
          "cannot verify the certificate of {}; check certificate-authority and tls-server-name for {}",
          server, access.place);
    case HttpResponse::Fault::badKey:
      return fmt::format(
          "the client certificate of {} cannot be used; check that it and its key are PEM, and a pair",
          access.user);
    case HttpResponse::Fault::timedOut:
      return fmt::format("cannot {}: {} did not answer in time", purpose, server);
    case HttpResponse::Fault::tooLarge:
      return fmt::format("cannot {}: the answer of {} is too large", purpose, server);
    case HttpResponse::Fault::dropped:
      return fmt::format("cannot {}: the connection to {} broke ({}); check the network, and try again",
                         purpose, server, response.faultText);
    default:
      return fmt::format(
          "cannot reach the cluster at {}{} ({}); check that it is up, and that {} is the one you mean",
          server, access.endpoint.proxy.empty() ? "" : " through the proxy", response.faultText,
          access.place);
  }
}

std::string sentenceForDenial(std::string_view message) {
  const std::string_view namespaceName = quotedAfter(message, " in the namespace \"");
  return fmt::format(
      "{} may not {} {}; ask an administrator for a {} that allows it",
      inQuotes(quotedAfter(message, "User \"")), rightMissingIn(message),
      namespaceName.empty() ? "across the cluster" : "in the namespace " + std::string(namespaceName),
      namespaceName.empty() ? "ClusterRole" : "Role");
}

std::string sentenceForStatus(int code, const Json& status, Reason reason, const std::string& purpose,
                              const Access& access) {
  if (reason == Reason::unauthenticated) {
    return fmt::format(
        "the cluster at {} does not accept the credentials of {}, which may have expired; log in again, or "
        "renew them",
        access.endpoint.server, access.user);
  }
  // Something in between may echo the request, so a body that is no Status is not shown.
  if (status.is_null()) {
    return fmt::format(
        "cannot {}: {} answered HTTP {}; check that it is a Kubernetes API server, and try again", purpose,
        access.endpoint.server, code);
  }
  std::string_view message = trim(textAt(status, {"message"}));
  if (reason == Reason::denied) return sentenceForDenial(message);
  if (reason == Reason::noNamespace) {
    return fmt::format(
        "the namespace {0} does not exist; create it with `kubectl create namespace {0}`, or choose another",
        textAt(status, {"details", "name"}));
  }
  for (const std::string_view restatement : {"\" is forbidden: ", "\" is invalid: "}) {
    if (const auto at = message.find(restatement); at != npos) message.remove_prefix(at + restatement.size());
  }
  constexpr std::size_t longest = 2000;
  const char* remedy = reason == Reason::overQuota ? "; ask for less, or have the ResourceQuota raised" : "";
  if (reason == Reason::noAnswer || code == 429) remedy = "; try again later";
  return fmt::format("cannot {}: {}{}", purpose, join(split(message.substr(0, longest), '\n'), " "), remedy);
}

}  // namespace

ApiError::ApiError(std::string message, Reason reason, int httpStatus, Json status)
    : Error({std::move(message)}, reason == Reason::invalid ? Cause::input : Cause::cluster),
      reason_(reason),
      httpStatus_(httpStatus),
      status_(std::make_shared<const Json>(std::move(status))) {}

ApiError ApiError::of(const HttpResponse& response, const std::string& purpose, const Access& access,
                      bool hasUsersTimeout) {
  Json status = statusIn(response.body);
  const Reason reason = reasonOf(response, status);
  std::string sentence = response.fault == HttpResponse::Fault::none
                             ? sentenceForStatus(response.status, status, reason, purpose, access)
                             : sentenceForFault(response, purpose, access);
  if (response.fault == HttpResponse::Fault::timedOut && hasUsersTimeout) {
    sentence += "; try again, or raise --request-timeout";
  }
  ApiError error(std::move(sentence), reason, response.status, std::move(status));
  error.fault_ = response.fault;
  return error;
}

bool isQuotaRefusal(std::string_view message) { return message.find("exceeded quota") != npos; }

std::string ApiError::missingRight() const { return rightMissingIn(textAt(status(), {"message"})); }

}  // namespace gangline
