#pragma once

#include <chrono>
#include <filesystem>
#include <string>

namespace gangline {

/// Which cluster to use. What is left empty is found as kubectl finds it: `$KUBECONFIG`, then
/// `~/.kube/config`, then the service account of the pod that this runs in.
struct ClusterOptions {
  std::filesystem::path kubeconfig;
  std::string context;
  /// The timeout for each attempt at a request. Zero means no limit.
  std::chrono::milliseconds requestTimeout = std::chrono::seconds(30);
};

}  // namespace gangline
