#pragma once

#include <mutex>
#include <optional>

#include "kube/kubeconfig.hpp"
#include "kube/reader.hpp"
#include "manifest/label_selector.hpp"
#include "reconcile/cluster_context.hpp"

namespace gangline {

/// Loads the settings and the plugins. It looks for the cluster only when a ClusterContext is first asked
/// for.
class ClientFactory {
 public:
  ClientFactory(const Options& options, ClusterOptions cluster, Listener listener)
      : ClientFactory(loadSettings(options), options.selector, std::move(cluster), std::move(listener),
                      parallelRequests) {}
  ClientFactory(Settings settings, const std::string& selector, ClusterOptions cluster, Listener listener,
                std::size_t mostUnderWay);

  /// Thread-safe. The context must not outlive the factory.
  ClusterContext cluster(const std::stop_token& stop, DryRun dryRun = DryRun::none);

  /// The namespace of `-n`, or else that of the kubeconfig's context. No cluster need be configured.
  [[nodiscard]] std::string usualNamespace() const;

  [[nodiscard]] const PlannerConfig& config() const { return config_; }
  [[nodiscard]] const LabelSelector& selector() const { return selector_; }
  /// Kinds then find the objects that they need in the snapshot, if there is one, and not on the cluster.
  void useSnapshot(const Reader* snapshot) { snapshot_ = snapshot; }
  Reporter& reporter() { return reporter_; }

 private:
  [[nodiscard]] const ClientConfig& clientConfig() const;

  PlannerConfig config_;
  LabelSelector selector_;
  ClusterOptions cluster_;
  std::size_t mostUnderWay_;
  Reporter reporter_;

  const Reader* snapshot_ = nullptr;
  mutable std::mutex configMutex_;
  mutable std::optional<ClientConfig> clientConfig_;
  std::mutex mutex_;
  std::optional<Client> client_;
};

}  // namespace gangline
