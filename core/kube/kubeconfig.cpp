#include "kube/kubeconfig.hpp"

#include <algorithm>
#include <system_error>
#include <unistd.h>

#include <fmt/core.h>

#include "gangline/names.hpp"
#include "kube/proxy.hpp"
#include "kube/url.hpp"
#include "manifest/files.hpp"
#include "manifest/text.hpp"
#include "system/variables.hpp"

namespace gangline {
namespace {

namespace fs = std::filesystem;

Parsed readKubeconfig(const fs::path& path) {
  try {
    return parseSingle(readSource(path));
  } catch (const std::system_error& error) {
    throw Error({fmt::format("cannot be read ({}); name another kubeconfig with --kubeconfig",
                             error.code().message()),
                 path});
  } catch (const Error& error) {
    // The parser would quote the text at fault.
    throw Error({"is not one valid YAML document; correct it", path, error.diagnostic().line});
  }
}

bool isInPod(const ProcessEnvironment& environment) {
  std::error_code unreadable;
  return !environment.serviceHost.empty() && !environment.servicePort.empty() &&
         fs::exists(environment.serviceAccount / "token", unreadable);
}

std::string serviceAccountFile(const ProcessEnvironment& environment, const char* name) {
  return readSources({environment.serviceAccount / name}).front().text;
}

Access accessInPod(const ProcessEnvironment& environment) {
  const std::string& host = environment.serviceHost;
  Access access;
  access.endpoint.server =
      fmt::format("https://{}:{}", host.find(':') == npos ? host : "[" + host + "]", environment.servicePort);
  access.endpoint.certificateAuthority = serviceAccountFile(environment, "ca.crt");
  access.login.tokenFile = environment.serviceAccount / "token";
  access.user = "this pod's service account";
  access.place = "KUBERNETES_SERVICE_HOST";
  return access;
}

std::string eitherVariable(const char* first, const char* second) {
  const std::string value = environmentVariable(first);
  return value.empty() ? environmentVariable(second) : value;
}

}  // namespace

ProcessEnvironment ProcessEnvironment::ofThisProcess() {
  ProcessEnvironment found{.kubeconfigs = {},
                           .httpsProxy = eitherVariable("HTTPS_PROXY", "https_proxy"),
                           .httpProxy = eitherVariable("HTTP_PROXY", "http_proxy"),
                           .noProxy = eitherVariable("NO_PROXY", "no_proxy"),
                           .hasTerminal = isatty(STDIN_FILENO) == 1,
                           .serviceHost = environmentVariable("KUBERNETES_SERVICE_HOST"),
                           .servicePort = environmentVariable("KUBERNETES_SERVICE_PORT"),
                           .podNamespace = environmentVariable("POD_NAMESPACE")};
  for (const auto& path : split(environmentVariable("KUBECONFIG"), ':')) {
    if (!path.empty()) found.kubeconfigs.emplace_back(path);
  }
  const fs::path home = environmentVariable("HOME");
  if (found.kubeconfigs.empty() && home.is_absolute()) found.kubeconfigs.push_back(home / ".kube/config");
  return found;
}

ClientConfig::ClientConfig(const ClusterOptions& options, ProcessEnvironment environment)
    : environment_(std::move(environment)),
      isFileNamed_(!options.kubeconfig.empty()),
      context_(options.context) {
  if (isFileNamed_) environment_.kubeconfigs = {options.kubeconfig};
  for (const auto& path : environment_.kubeconfigs) {
    std::error_code unreadable;
    if (isFileNamed_ || fs::exists(path, unreadable) || unreadable) files_.push_back(readKubeconfig(path));
  }
  for (const auto& file : files_) {
    if (context_.empty()) context_ = KubeconfigEntry(file.root()).text("current-context");
  }
}

std::string ClientConfig::fileNames() const {
  std::vector<std::string> names;
  names.reserve(files_.size());
  for (const auto& file : files_) names.push_back(file.origin.warning("").file);
  std::erase(names, "");
  return names.empty() ? "any kubeconfig" : join(names, " or ");
}

std::vector<KubeconfigEntry> ClientConfig::entriesOf(const std::string& sort) const {
  std::vector<KubeconfigEntry> entries;
  for (const auto& file : files_) {
    std::ranges::move(KubeconfigEntry(file.root()).mappings(sort + "s"), std::back_inserter(entries));
  }
  return entries;
}

std::vector<std::string> ClientConfig::namesOf(const std::string& sort) const {
  std::vector<std::string> names;
  for (const auto& entry : entriesOf(sort)) names.push_back(entry.text("name"));
  return names;
}

KubeconfigEntry ClientConfig::entry(const std::string& sort, const std::string& name) const {
  for (const auto& entry : entriesOf(sort)) {
    if (entry.text("name") == name) return entry.mapping(sort);
  }
  const std::vector<std::string> known = namesOf(sort);
  throw Error({fmt::format("there is no {} {} in {}; {}", sort, inQuotes(name), fileNames(),
                           known.empty() ? "add it, or pass --kubeconfig" : suggest(name, known))});
}

std::string ClientConfig::namespaceName() const {
  if (!context_.empty()) {
    const KubeconfigEntry context = entry("context", context_);
    std::string name = context.text("namespace");
    if (!name.empty() && !isDnsLabel(name)) context.fail("namespace", "is not a valid namespace; correct it");
    if (!name.empty()) return name;
  }
  if (!isInPod(environment_)) return "default";
  if (!environment_.podNamespace.empty()) return environment_.podNamespace;
  return std::string(trim(serviceAccountFile(environment_, "namespace")));
}

Access ClientConfig::accessInContext() const {
  const KubeconfigEntry context = entry("context", context_);
  const KubeconfigEntry cluster = entry("cluster", context.text("cluster"));
  const std::string user = context.text("user");
  Access access;
  access.endpoint = readEndpoint(cluster);
  if (!user.empty()) access.login = readLogin(entry("user", user), cluster, environment_.hasTerminal);
  // As in kubectl, credentials never travel in the clear. Impersonation does, for `kubectl proxy`.
  if (!access.endpoint.server.starts_with("https:")) {
    access.login = {.impersonation = access.login.impersonation};
  }
  access.user = "the user " + inQuotes(user);
  access.place = fmt::format("the context {} in {}", inQuotes(context_), fileNames());
  return access;
}

Access ClientConfig::access() const {
  if (context_.empty() && (!isInPod(environment_) || isFileNamed_)) {
    const std::vector<std::string> contexts = namesOf("context");
    throw Error({contexts.empty()
                     ? "no cluster is configured; pass --kubeconfig FILE, or set KUBECONFIG"
                     : fmt::format("there is no current context in {}; pass --context with one of: {}",
                                   fileNames(), join(contexts))});
  }
  Access access = context_.empty() ? accessInPod(environment_) : accessInContext();
  const auto server = Url::parse(access.endpoint.server);
  if (!server) throw Error({fmt::format("{} gives no valid address; correct it", access.place)});
  if (access.endpoint.proxy.empty() && !bypassesProxy(*server, environment_.noProxy)) {
    const auto proxy =
        proxyForCurl(server->scheme == "https" ? environment_.httpsProxy : environment_.httpProxy);
    if (!proxy) throw Error({"HTTPS_PROXY or HTTP_PROXY is not a URL such as http://host:3128; correct it"});
    access.endpoint.proxy = *proxy;
  }
  return access;
}

}  // namespace gangline
