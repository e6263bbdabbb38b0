#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "gangline/cluster_options.hpp"
#include "kube/access.hpp"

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

/// Throws Error, whose text never quotes the kubeconfig's values.
Access findAccess(const ClusterOptions& options, const ProcessEnvironment& environment);

/// The namespace alone, which needs no cluster to be configured.
std::string findNamespace(const ClusterOptions& options, const ProcessEnvironment& environment);

}  // namespace gangline
