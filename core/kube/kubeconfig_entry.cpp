#include "kube/kubeconfig_entry.hpp"

#include <system_error>

#include <fmt/core.h>

#include "kube/proxy.hpp"
#include "kube/url.hpp"
#include "manifest/base64.hpp"
#include "manifest/files.hpp"
#include "manifest/text.hpp"
#include "manifest/tree.hpp"

namespace gangline {
namespace {

constexpr const char* execV1 = "client.authentication.k8s.io/v1";
constexpr const char* execV1Beta1 = "client.authentication.k8s.io/v1beta1";

std::string secretText(const Field& field) {
  if (field && !field.json().is_string()) field.fail("must be a string; put it in quotes");
  return field.text();
}

std::vector<Field> secretElements(const Field& field) {
  if (field && !field.json().is_array()) field.fail("must be a list");
  return field.elements();
}

Json clusterInfoOf(const KubeconfigEntry& cluster) {
  Json info = Json::object();
  for (const char* key :
       {"server", "tls-server-name", "insecure-skip-tls-verify", "proxy-url", "disable-compression"}) {
    if (cluster.has(key)) info[key] = cluster.json()[key];
  }
  if (const std::string authority = cluster.contents("certificate-authority"); !authority.empty()) {
    info["certificate-authority-data"] = toBase64(authority);
  }
  for (const auto& extension : cluster.mappings("extensions")) {
    if (extension.text("name") == "client.authentication.k8s.io/exec") {
      info["config"] = extension.mapping("extension").json();
    }
  }
  return info;
}

ExecPlugin readExecPlugin(const KubeconfigEntry& exec, const KubeconfigEntry& cluster, bool hasTerminal) {
  const std::string apiVersion = exec.text("apiVersion");
  if (apiVersion != execV1 && apiVersion != execV1Beta1) {
    exec.fail("apiVersion", fmt::format("must be {} or {}; write the kubeconfig again with a newer tool",
                                        execV1, execV1Beta1));
  }
  const std::string program = exec.text("command");
  if (program.empty()) exec.fail("command", "is required; add it");
  const std::string mode = exec.text("interactiveMode");

  ExecPlugin plugin;
  plugin.command.words = exec.texts("args");
  plugin.command.words.insert(plugin.command.words.begin(),
                              program.find('/') == npos ? program : exec.path("command").string());
  for (const auto& variable : exec.mappings("env")) {
    plugin.command.variables.push_back(variable.text("name") + "=" + variable.text("value"));
  }
  plugin.command.readsTerminal = hasTerminal && mode != "Never";
  plugin.needsTerminal = mode == "Always";
  plugin.installHint = exec.text("installHint");
  plugin.request = {{"apiVersion", apiVersion}, {"kind", "ExecCredential"}};
  plugin.request["spec"]["interactive"] = plugin.command.readsTerminal;
  if (exec.flag("provideClusterInfo")) plugin.request["spec"]["cluster"] = clusterInfoOf(cluster);
  return plugin;
}

std::string readAuthorization(const KubeconfigEntry& user) {
  if (const std::string token = user.line("token"); !token.empty()) return "Bearer " + token;
  if (user.has("username")) return "Basic " + toBase64(user.text("username") + ":" + user.text("password"));
  if (!user.has("auth-provider")) return "";
  // kubectl keeps an OIDC token here, and renews it.
  const std::string token = user.mapping("auth-provider").mapping("config").line("id-token");
  if (token.empty()) user.fail("auth-provider", "is not supported; use your provider's exec plugin instead");
  return "Bearer " + token;
}

std::vector<std::string> readImpersonation(const KubeconfigEntry& user) {
  std::vector<std::string> headers;
  const auto add = [&](std::string_view key, const std::string& header,
                       const std::vector<std::string>& values) {
    for (const auto& value : values) {
      if (!fitsInHeader(value)) user.fail(key, "holds a control character; remove it");
      if (!value.empty()) headers.push_back(fmt::format("Impersonate-{}: {}", header, value));
    }
  };
  add("as", "User", {user.text("as")});
  add("as-uid", "Uid", {user.text("as-uid")});
  add("as-groups", "Group", user.texts("as-groups"));
  const KubeconfigEntry extra = user.mapping("as-user-extra");
  for (const auto& entry : extra.json().items()) {
    add("as-user-extra", "Extra-" + escapeForUrl(entry.key()), extra.texts(entry.key()));
  }
  return headers;
}

}  // namespace

KubeconfigEntry::KubeconfigEntry(Field field) : field_(std::move(field)) {
  if (field_ && !field_.json().is_object()) field_.fail("must be a mapping");
}

std::vector<KubeconfigEntry> KubeconfigEntry::mappings(std::string_view key) const {
  std::vector<KubeconfigEntry> entries;
  for (auto& element : secretElements(field_[key])) entries.emplace_back(std::move(element));
  return entries;
}

std::string KubeconfigEntry::text(std::string_view key) const { return secretText(field_[key]); }

std::vector<std::string> KubeconfigEntry::texts(std::string_view key) const {
  std::vector<std::string> texts;
  for (const auto& element : secretElements(field_[key])) texts.push_back(secretText(element));
  return texts;
}

bool KubeconfigEntry::flag(std::string_view key) const {
  if (has(key) && !field_[key].json().is_boolean()) fail(key, "must be true or false");
  return field_[key].boolean().value_or(false);
}

std::string KubeconfigEntry::line(std::string_view key) const {
  std::string value(trim(text(key)));
  if (!fitsInHeader(value)) fail(key, "holds a control character; remove it");
  return value;
}

std::filesystem::path KubeconfigEntry::path(std::string_view key) const {
  const std::string given = text(key);
  return given.empty() ? "" : std::filesystem::absolute(field_.origin().document.source->folder / given);
}

std::string KubeconfigEntry::contents(const std::string& key) const {
  const std::string dataKey = key + "-data";
  if (!text(dataKey).empty()) {
    auto bytes = fromBase64(text(dataKey));
    if (!bytes) fail(dataKey, "is not base64; copy it again");
    return std::move(*bytes);
  }
  try {
    return text(key).empty() ? "" : readSource(path(key)).text;
  } catch (const std::system_error& error) {
    fail(key, fmt::format("names a file that cannot be read ({}); correct the path", error.code().message()));
  }
}

Endpoint readEndpoint(const KubeconfigEntry& cluster) {
  Endpoint endpoint{.server = cluster.text("server"),
                    .certificateAuthority = cluster.contents("certificate-authority"),
                    .tlsServerName = cluster.line("tls-server-name"),
                    .proxy = cluster.text("proxy-url"),
                    .skipsVerification = cluster.flag("insecure-skip-tls-verify"),
                    .compresses = !cluster.flag("disable-compression")};
  const auto server =
      Url::parse(endpoint.server.find("://") == npos ? "https://" + endpoint.server : endpoint.server);
  if (!server || (server->scheme != "https" && server->scheme != "http")) {
    cluster.fail("server", "must be a URL such as https://host:6443");
  }
  endpoint.server = server->text();
  const auto proxy = proxyForCurl(endpoint.proxy);
  if (!proxy) cluster.fail("proxy-url", "must be a URL such as http://host:3128 or socks5://host:1080");
  endpoint.proxy = *proxy;
  if (endpoint.skipsVerification && !endpoint.certificateAuthority.empty()) {
    cluster.fail("insecure-skip-tls-verify", "contradicts the certificate authority; remove one of them");
  }
  return endpoint;
}

Login readLogin(const KubeconfigEntry& user, const KubeconfigEntry& cluster, bool hasTerminal) {
  Login login{.credential = {readAuthorization(user), user.contents("client-certificate"),
                             user.contents("client-key")},
              .tokenFile = user.path("tokenFile"),
              .certificateFile = user.has("client-certificate-data") ? "" : user.path("client-certificate"),
              .keyFile = user.has("client-key-data") ? "" : user.path("client-key"),

              .impersonation = readImpersonation(user)};
  if (!login.credential.certificate.empty() && login.credential.key.empty()) {
    user.fail("client-key", "is required with a client certificate; add it");
  }
  // As in kubectl, credentials that are stated outright beat a plugin's.
  if (user.has("exec") && login.credential == Credential() && login.tokenFile.empty()) {
    login.exec = readExecPlugin(user.mapping("exec"), cluster, hasTerminal);
  }
  return login;
}

}  // namespace gangline
