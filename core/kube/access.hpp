#pragma once

// A cluster's address and the user's credentials. They hold secrets, so a message may quote only the fields
// that are marked for messages.

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "gangline/json.hpp"
#include "system/subprocess.hpp"

namespace gangline {

struct Endpoint {
  std::string server;                ///< A URL with no user, password or final `/`. For messages too.
  std::string certificateAuthority;  ///< PEM. Without it, the system's are trusted.
  std::string tlsServerName;
  std::string proxy;
  bool skipsVerification = false;
  bool compresses = true;
};

/// The credentials that are sent with a request.
struct Credential {
  std::string authorization;  ///< The header's value.
  std::string certificate;    ///< PEM
  std::string key;            ///< PEM

  friend bool operator==(const Credential&, const Credential&) = default;
};

/// A program that prints credentials, as EKS, GKE and AKS use.
struct ExecPlugin {
  Command command;
  Json request;  ///< An ExecCredential.
  bool needsTerminal = false;
  std::string installHint;
};

struct Login {
  Credential credential = {};
  std::filesystem::path tokenFile = {};  ///< Beats the credential's own token, and may change at any time.
  std::filesystem::path certificateFile = {};  ///< With `keyFile`, where the credential's may be renewed.
  std::filesystem::path keyFile = {};
  std::optional<ExecPlugin> exec = {};
  std::vector<std::string> impersonation;  ///< Whole header lines.
};

struct Access {
  Endpoint endpoint;
  Login login;
  std::string user;   ///< For messages: `the user "admin"`.
  std::string place;  ///< For messages, where the endpoint is from: `the context "prod" in FILE`.
};

}  // namespace gangline
