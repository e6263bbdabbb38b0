#pragma once

#include <string>

#include "gangline/error.hpp"
#include "kube/access.hpp"
#include "kube/transport.hpp"

namespace gangline {

/// The state of the cluster is in the way, and not the input.
struct ClusterError : Error {
  explicit ClusterError(std::string message) : Error({std::move(message)}, Cause::cluster) {}
};

/// A request that failed after its retries. Callers tell failures apart by `reason`, and never by the
/// message.
class ApiError : public Error {
 public:
  enum class Reason {
    noAnswer,  ///< Or a server error. A write may have happened all the same.
    unauthenticated,
    denied,  ///< By RBAC, as opposed to admission.
    overQuota,
    notFound,
    noResource,  ///< The server does not know the path, as when a CRD has lost that version.
    noNamespace,
    exists,
    conflict,
    expired,  ///< The resourceVersion of a list or a watch is too old.
    invalid,
    refused,
  };

  /// `purpose` is what was being tried, such as `create Job/train`.
  static ApiError of(const HttpResponse& response, const std::string& purpose, const Access& access,
                     bool hasUsersTimeout = true);

  [[nodiscard]] Reason reason() const noexcept { return reason_; }
  /// 0 if no answer came.
  [[nodiscard]] int httpStatus() const noexcept { return httpStatus_; }
  /// The server's own Status; null if it sent none.
  [[nodiscard]] const Json& status() const noexcept { return *status_; }
  /// A write may have taken effect all the same.
  [[nodiscard]] bool leavesDoubt() const noexcept {
    return reason_ == Reason::noAnswer && fault_ != HttpResponse::Fault::unreachable;
  }
  [[nodiscard]] HttpResponse::Fault fault() const noexcept { return fault_; }
  /// For a denial, the right that is missing: `list pods`.
  [[nodiscard]] std::string missingRight() const;

 private:
  ApiError(std::string message, Reason reason, int httpStatus, Json status);

  Reason reason_;
  int httpStatus_;
  HttpResponse::Fault fault_ = HttpResponse::Fault::none;
  std::shared_ptr<const Json> status_;  // Copying an exception may not throw.
};

/// Whether the error is the server's answer, for that reason.
inline bool hasReason(const std::exception& error, ApiError::Reason reason) {
  const auto* answer = dynamic_cast<const ApiError*>(&error);
  return answer != nullptr && answer->reason() == reason;
}

/// Whether a ResourceQuota gave this refusal. Kubernetes says so only in the text, in a Status and in an
/// Event.
bool isQuotaRefusal(std::string_view message);

}  // namespace gangline
