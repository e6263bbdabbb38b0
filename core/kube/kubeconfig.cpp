#include "kube/kubeconfig.hpp"

#include <algorithm>
#include <system_error>
#include <unistd.h>

#include <fmt/core.h>

#include "gangline/names.hpp"
#include "kube/kubeconfig_entry.hpp"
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

/// Several files as one. Of entries with one name, the first file's wins whole.
class Kubeconfigs {
 public:
  Kubeconfigs(const ClusterOptions& options, const ProcessEnvironment& environment)
      : context_(options.context) {
    if (!options.kubeconfig.empty()) {
      files_.push_back(readKubeconfig(options.kubeconfig));
    } else {
      for (const auto& path : environment.kubeconfigs) {
        std::error_code unreadable;
        if (fs::exists(path, unreadable) || unreadable) files_.push_back(readKubeconfig(path));
      }
    }
    for (const auto& file : files_) {
      if (context_.empty()) context_ = KubeconfigEntry(file.root()).text("current-context");
    }
  }

  /// Empty if none is selected.
  [[nodiscard]] const std::string& context() const { return context_; }

  [[nodiscard]] std::string fileNames() const {
    std::vector<std::string> names;
    names.reserve(files_.size());
    for (const auto& file : files_) names.push_back(file.origin.warning("").file);
    std::erase(names, "");
    return names.empty() ? "any kubeconfig" : join(names, " or ");
  }

  /// `sort` is `context`, `cluster` or `user`.
  [[nodiscard]] std::vector<std::string> namesOf(const std::string& sort) const {
    std::vector<std::string> names;
    for (const auto& entry : entriesOf(sort)) names.push_back(entry.text("name"));
    return names;
  }

  [[nodiscard]] KubeconfigEntry entry(const std::string& sort, const std::string& name) const {
    for (const auto& entry : entriesOf(sort)) {
      if (entry.text("name") == name) return entry.mapping(sort);
    }
    const std::vector<std::string> known = namesOf(sort);
    throw Error({fmt::format("there is no {} {} in {}; {}", sort, inQuotes(name), fileNames(),
                             known.empty() ? "add it, or pass --kubeconfig" : suggest(name, known))});
  }

 private:
  [[nodiscard]] std::vector<KubeconfigEntry> entriesOf(const std::string& sort) const {
    std::vector<KubeconfigEntry> entries;
    for (const auto& file : files_) {
      std::ranges::move(KubeconfigEntry(file.root()).mappings(sort + "s"), std::back_inserter(entries));
    }
    return entries;
  }

  std::vector<Parsed> files_;
  std::string context_;
};

bool isInPod(const ProcessEnvironment& environment) {
  std::error_code unreadable;
  return !environment.serviceHost.empty() && !environment.servicePort.empty() &&
         fs::exists(environment.serviceAccount / "token", unreadable);
}

std::string serviceAccountFile(const ProcessEnvironment& environment, const char* name) {
  return readSources({environment.serviceAccount / name}).front().text;
}

std::string namespaceIn(const Kubeconfigs& files, const ProcessEnvironment& environment) {
  if (!files.context().empty()) {
    const KubeconfigEntry context = files.entry("context", files.context());
    std::string name = context.text("namespace");
    if (!name.empty() && !isDnsLabel(name)) context.fail("namespace", "is not a valid namespace; correct it");
    if (!name.empty()) return name;
  }
  if (!isInPod(environment)) return "default";
  if (!environment.podNamespace.empty()) return environment.podNamespace;
  return std::string(trim(serviceAccountFile(environment, "namespace")));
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

Access accessInContext(const Kubeconfigs& files, bool hasTerminal) {
  const KubeconfigEntry context = files.entry("context", files.context());
  const KubeconfigEntry cluster = files.entry("cluster", context.text("cluster"));
  const std::string user = context.text("user");
  Access access;
  access.endpoint = readEndpoint(cluster);
  if (!user.empty()) access.login = readLogin(files.entry("user", user), cluster, hasTerminal);
  // As in kubectl, credentials never travel in the clear. Impersonation does, for `kubectl proxy`.
  if (!access.endpoint.server.starts_with("https:")) {
    access.login = {.impersonation = access.login.impersonation};
  }
  access.user = "the user " + inQuotes(user);
  access.place = fmt::format("the context {} in {}", inQuotes(files.context()), files.fileNames());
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

Access findAccess(const ClusterOptions& options, const ProcessEnvironment& environment) {
  const Kubeconfigs files(options, environment);
  if (files.context().empty() && (!isInPod(environment) || !options.kubeconfig.empty())) {
    const std::vector<std::string> contexts = files.namesOf("context");
    throw Error({contexts.empty()
                     ? "no cluster is configured; pass --kubeconfig FILE, or set KUBECONFIG"
                     : fmt::format("there is no current context in {}; pass --context with one of: {}",
                                   files.fileNames(), join(contexts))});
  }
  Access access =
      files.context().empty() ? accessInPod(environment) : accessInContext(files, environment.hasTerminal);
  access.namespaceName = namespaceIn(files, environment);

  const auto server = Url::parse(access.endpoint.server);
  if (!server) throw Error({fmt::format("{} gives no valid address; correct it", access.place)});
  if (access.endpoint.proxy.empty() && !bypassesProxy(*server, environment.noProxy)) {
    const auto proxy =
        proxyForCurl(server->scheme == "https" ? environment.httpsProxy : environment.httpProxy);
    if (!proxy) throw Error({"HTTPS_PROXY or HTTP_PROXY is not a URL such as http://host:3128; correct it"});
    access.endpoint.proxy = *proxy;
  }
  return access;
}

std::string findNamespace(const ClusterOptions& options, const ProcessEnvironment& environment) {
  return namespaceIn(Kubeconfigs(options, environment), environment);
}

}  // namespace gangline
