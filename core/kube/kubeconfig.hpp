#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "gangline/cluster_options.hpp"
#include "kube/access.hpp"
#include "kube/kubeconfig_entry.hpp"

namespace gangline {

/// The environment variables and files that decide which cluster is used.
struct ProcessEnvironment {
  std::vector<std::filesystem::path> kubeconfigs;  ///< Those that do not exist are passed over.
  std::string httpsProxy = {};
  std::string httpProxy = {};
  std::string noProxy = {};
  bool hasTerminal = false;

  // Set in a pod.
  std::string serviceHost = {};
  std::string servicePort = {};
  std::string podNamespace = {};
  std::filesystem::path serviceAccount = "/var/run/secrets/kubernetes.io/serviceaccount";

  static ProcessEnvironment ofThisProcess();
};

/// The kubeconfig files as one, or else the pod's service account. Of entries with one name, the first file's
/// wins whole.
///
/// Each function throws Error, whose text never quotes the kubeconfig's values.
class ClientConfig {
 public:
  /// Reads each file once, since it may be a pipe.
  ClientConfig(const ClusterOptions& options, ProcessEnvironment environment);

  [[nodiscard]] Access access() const;
  /// This needs no cluster to be configured.
  [[nodiscard]] std::string namespaceName() const;

 private:
  [[nodiscard]] std::string fileNames() const;
  // `sort` is `context`, `cluster` or `user`.
  [[nodiscard]] std::vector<KubeconfigEntry> entriesOf(const std::string& sort) const;
  [[nodiscard]] std::vector<std::string> namesOf(const std::string& sort) const;
  [[nodiscard]] KubeconfigEntry entry(const std::string& sort, const std::string& name) const;
  [[nodiscard]] Access accessInContext() const;

  ProcessEnvironment environment_;
  bool isFileNamed_;
  std::vector<Parsed> files_;
  std::string context_;  ///< Empty if none is selected.
};

}  // namespace gangline
