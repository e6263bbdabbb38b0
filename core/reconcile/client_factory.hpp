#pragma once

#include <mutex>
#include <optional>

#include "kube/kubeconfig.hpp"
#include "manifest/label_selector.hpp"
#include "reconcile/cluster_context.hpp"

namespace gangline {

/// The settings, the plugins and the way to a cluster, which is not looked for until a ClusterContext is
/// wanted.
class ClientFactory {
 public:
  ClientFactory(const Options& options, ClusterOptions cluster, Listener listener,
                std::size_t mostUnderWay = parallelRequests);

  /// For any thread. It must not outlive this.
  ClusterContext cluster(const std::stop_token& stop, DryRun dryRun = DryRun::none);

  /// That of `-n`, or else the context's.
  [[nodiscard]] std::string usualNamespace(const ClusterContext& at) const;
  /// The same where no cluster need be configured.
  [[nodiscard]] std::string usualNamespace() const;

  [[nodiscard]] const PlannerConfig& config() const { return config_; }
  [[nodiscard]] const LabelSelector& selector() const { return selector_; }
  Reporter& reporter() { return reporter_; }

 private:
  PlannerConfig config_;
  LabelSelector selector_;
  ClusterOptions cluster_;
  std::size_t mostUnderWay_;
  Reporter reporter_;
  Surroundings surroundings_ = Surroundings::ofThisProcess();
  std::mutex mutex_;
  std::optional<Client> client_;
};

}  // namespace gangline
