#include "launch/outpost.hpp"

#include <fmt/core.h>

#include "loader/load_toolbox.hpp"

namespace gangline {

Outpost::Outpost(const Options& options, ClusterOptions cluster, Listener listener, std::size_t mostUnderWay)
    : toolbox_(loadToolbox(loadSettings(options))),
      selector_(options.selector),
      cluster_(std::move(cluster)),
      mostUnderWay_(mostUnderWay),
      reporter_(std::move(listener)) {}

Site Outpost::site(const std::stop_token& stop, DryRun dryRun) {
  const std::scoped_lock lock(mutex_);
  if (!client_) {
    const Access access = findAccess(cluster_, surroundings_);
    if (access.endpoint.skipsVerification) {
      reporter_.warn({fmt::format(
          "{} says not to verify the server, so anyone on the way can read your credentials", access.place)});
    }
    client_.emplace(access, cluster_.requestTimeout, mostUnderWay_);
  }
  return {client_->until(stop), toolbox_, reporter_, dryRun};
}

std::string Outpost::usualNamespace(const Site& at) const {
  const std::string& named = toolbox_.settings.namespaceName;
  return named.empty() ? at.client.access().namespaceName : named;
}

std::string Outpost::usualNamespace() const {
  const std::string& named = toolbox_.settings.namespaceName;
  return named.empty() ? findNamespace(cluster_, surroundings_) : named;
}

}  // namespace gangline
