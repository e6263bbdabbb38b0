#include "kube/credentials.hpp"

#include <system_error>

#include <fmt/core.h>

#include "kube/api_error.hpp"
#include "kube/url.hpp"
#include "manifest/files.hpp"
#include "manifest/text.hpp"
#include "manifest/tree.hpp"

namespace gangline {
namespace {

/// Long enough for someone to log in through a browser.
constexpr Duration pluginTimeout = std::chrono::minutes(5);

}  // namespace

Credential CredentialProvider::current(const std::stop_token& stop) {
  const std::scoped_lock lock(mutex_);
  if (!login_.tokenFile.empty()) readTokenFile();
  if (timeNow() < freshUntil_) return login_.credential;
  if (!login_.exec) {
    readCertificateFiles();
    return login_.credential;
  }
  if (failure_ && timeUntil(failureStandsUntil_) > Duration()) throw Error(*failure_);
  try {
    runPlugin(*login_.exec, stop);
  } catch (const Error& error) {
    failureStandsUntil_ = deadlineIn(std::chrono::seconds(2));
    if (error.cause() != Error::Cause::stopped) failure_ = error;
    throw;
  }
  failure_.reset();
  return login_.credential;
}

bool CredentialProvider::reject(const Credential& credential) {
  const std::scoped_lock lock(mutex_);
  if (credential == login_.credential) freshUntil_ = {};
  return login_.exec || !login_.tokenFile.empty() || !login_.certificateFile.empty();
}

void CredentialProvider::readCertificateFiles() {
  freshUntil_ = timeNow() + std::chrono::minutes(1);
  try {
    Credential renewed = login_.credential;
    if (!login_.certificateFile.empty()) renewed.certificate = readSource(login_.certificateFile).text;
    if (!login_.keyFile.empty()) renewed.key = readSource(login_.keyFile).text;
    login_.credential = std::move(renewed);
  } catch (const std::system_error&) {
    freshUntil_ = {};  // They are being replaced, and the last pair still serves.
  }
}

void CredentialProvider::readTokenFile() {
  std::string fault = "holds no token";
  try {
    const std::string token(trim(readSource(login_.tokenFile).text));
    if (!token.empty() && fitsInHeader(token)) login_.credential.authorization = "Bearer " + token;
  } catch (const std::system_error& error) {
    fault = fmt::format("cannot be read ({})", error.code().message());
  }
  // While the file is being replaced, the last token still serves.
  if (login_.credential.authorization.empty()) {
    throw Error({fmt::format("the token file of {} {}; restore it, or correct its path", user_, fault)});
  }
}

void CredentialProvider::runPlugin(const ExecPlugin& plugin, const std::stop_token& stop) {
  const auto failure = [&](const std::string& what, std::string_view remedy) {
    return ClusterError(fmt::format("{}, which gives {} its credentials, {}; {}",
                                    inQuotes(plugin.command.words.front()), user_, what, remedy));
  };
  if (plugin.needsTerminal && !plugin.command.readsTerminal) {
    throw failure("needs a terminal", "run this in one, and pass the manifests with -f FILE");
  }
  Command command = plugin.command;
  command.variables.push_back("KUBERNETES_EXEC_INFO=" + plugin.request.dump());
  CommandResult result;
  try {
    result = runCommand(command, pluginTimeout, stop);
  } catch (const std::system_error& error) {
    std::vector<std::string> hint = split(plugin.installHint, '\n');
    std::erase(hint, "");
    throw failure(fmt::format("cannot be run ({})", error.code().message()),
                  hint.empty() ? "install it" : join(hint, " "));
  }
  throwIfStopped(stop);
  if (!result.failure.empty()) throw failure(result.failure, "log in to your provider again");

  // What it printed is secret, even where it is malformed.
  const Json answer = Json::parse(result.output, nullptr, false);
  const auto status = [&](const char* key) { return std::string(textAt(answer, {"status", key})); };
  const std::string token(trim(status("token")));
  const Credential credential{token.empty() ? "" : "Bearer " + token, status("clientCertificateData"),
                              status("clientKeyData")};
  const std::string expiry = status("expirationTimestamp");
  const auto freshUntil = expiry.empty() ? Timestamp::max() : parseTimestamp(expiry);
  if (textAt(answer, {"kind"}) != "ExecCredential" || credential == Credential() || !fitsInHeader(token) ||
      credential.certificate.empty() != credential.key.empty() || !freshUntil) {
    throw failure("printed no valid ExecCredential", "run it by hand to see why");
  }
  login_.credential = credential;
  freshUntil_ = *freshUntil;
}

}  // namespace gangline
