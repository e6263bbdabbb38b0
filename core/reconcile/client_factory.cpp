#include "reconcile/client_factory.hpp"

#include <fmt/core.h>

#include "loader/load_config.hpp"

namespace gangline {

ClientFactory::ClientFactory(Settings settings, const std::string& selector, ClusterOptions cluster,
                             Listener listener, std::size_t mostUnderWay)
    : config_(loadPlannerConfig(std::move(settings))),
      selector_(selector),
      cluster_(std::move(cluster)),
      mostUnderWay_(mostUnderWay),
      reporter_(std::move(listener)) {
  config_.settings.kinds.addLookup([this](const ObjectId& id) {
    return (snapshot_ != nullptr ? snapshot_->get(id)
                                 : ApiReader(this->cluster({}).client, &MissingRights::ignored()).get(id))
        .object;
  });
}

ClusterContext ClientFactory::cluster(const std::stop_token& stop, DryRun dryRun) {
  const std::scoped_lock lock(mutex_);
  if (!client_) {
    const Access access = clientConfig().access();
    if (access.endpoint.skipsVerification) {
      reporter_.warn({fmt::format(
          "{} says not to verify the server, so anyone on the way can read your credentials", access.place)});
    }
    client_.emplace(access, cluster_.requestTimeout, mostUnderWay_);
  }
  return {client_->until(stop), config_, reporter_, dryRun};
}

const ClientConfig& ClientFactory::clientConfig() const {
  const std::scoped_lock lock(configMutex_);
  return clientConfig_ ? *clientConfig_
                       : clientConfig_.emplace(cluster_, ProcessEnvironment::ofThisProcess());
}

std::string ClientFactory::usualNamespace() const {
  const std::string& named = config_.settings.namespaceName;
  return named.empty() ? clientConfig().namespaceName() : named;
}

}  // namespace gangline
