#pragma once

#include <mutex>
#include <optional>
#include <stop_token>
#include <string>

#include "gangline/error.hpp"
#include "kube/access.hpp"
#include "system/clock.hpp"

namespace gangline {

/// Renews a login's token or certificate when it expires. It is thread-safe.
class CredentialProvider {
 public:
  CredentialProvider(Login login, std::string user) : login_(std::move(login)), user_(std::move(user)) {}

  /// Throws Error.
  Credential current(const std::stop_token& stop);

  /// The server has refused `credential`. True if asking again may give a better one.
  bool reject(const Credential& credential);

 private:
  void readTokenFile();
  void readCertificateFiles();
  void runPlugin(const ExecPlugin& plugin, const std::stop_token& stop);

  Login login_;
  std::string user_;
  std::mutex mutex_;
  Timestamp freshUntil_ = {};  // Of the plugin's credential, or of the certificate files.
  // Requests that were waiting for the plugin share its failure, or each would prompt for a login.
  std::optional<Error> failure_;
  Deadline failureStandsUntil_;
};

}  // namespace gangline
