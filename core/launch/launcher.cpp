#include "gangline/launcher.hpp"

#include <fmt/core.h>

#include "cluster/kubeconfig.hpp"
#include "launch/binding.hpp"
#include "launch/collection.hpp"
#include "launch/deletion.hpp"
#include "launch/gang_names.hpp"
#include "launch/submission.hpp"
#include "loader/load_toolbox.hpp"

namespace gangline {

struct Launcher::State {
  Toolbox toolbox;
  LabelSelector selector;
  ClusterOptions cluster;
  Reporter reporter;
  Surroundings surroundings = Surroundings::ofThisProcess();
  std::mutex mutex = {};
  std::optional<Client> client = {};

  Site site(const std::stop_token& stop, DryRun dryRun = DryRun::none) {
    const std::scoped_lock lock(mutex);
    if (!client) {
      const Access access = findAccess(cluster, surroundings);
      if (access.endpoint.skipsVerification) {
        reporter.warn(
            {fmt::format("{} says not to verify the server, so anyone on the way can read your credentials",
                         access.place)});
      }
      client.emplace(access, cluster.requestTimeout);
    }
    return {client->until(stop), toolbox, reporter, dryRun};
  }

  [[nodiscard]] std::string usualNamespace(const Site& at) const {
    return toolbox.settings.namespaceName.empty() ? at.client.access().namespaceName
                                                  : toolbox.settings.namespaceName;
  }
};

Launcher::Launcher(const Options& options, ClusterOptions cluster, Listener listener)
    : state_(new State{loadToolbox(loadSettings(options)), LabelSelector(options.selector),
                       std::move(cluster), Reporter(std::move(listener))}) {}

std::vector<Submitted> Launcher::submit(std::vector<Source> sources, const SubmitOptions& options,
                                        const std::stop_token& stop) const {
  State& state = *state_;
  const auto orderIn = [&](const std::string& usual) {
    return readOrder(std::move(sources), state.toolbox, state.selector, usual);
  };
  if (options.dryRun == DryRun::client) {
    const std::string& named = state.toolbox.settings.namespaceName;
    return previewOrder(orderIn(named.empty() ? findNamespace(state.cluster, state.surroundings) : named),
                        state.toolbox, state.reporter, options.strict);
  }
  const Site site = state.site(stop, options.dryRun);
  return submitOrder(orderIn(state.usualNamespace(site)), site, options);
}

Binding Launcher::waitUntilBound(const Submitted& gang, std::chrono::milliseconds timeout,
                                 const std::stop_token& stop) const {
  const bool hasEnded = gang.outcome == Submitted::Outcome::ended;  // No more pods will come.
  return awaitBinding(gang.plan.gang, state_->site(stop), deadlineIn(hasEnded ? Duration() : timeout));
}

bool Launcher::remove(const std::vector<std::string>& names, const DeleteOptions& options,
                      const std::stop_token& stop) const {
  const Site site = state_->site(stop, options.dryRun);
  std::vector<ObjectId> gangs;
  gangs.reserve(names.size());
  for (const auto& name : names) {
    gangs.push_back(readGangName(name, state_->usualNamespace(site), site.kinds()));
  }
  return deleteGangs(gangs, options, site);
}

bool Launcher::removeDescribed(std::vector<Source> sources, const DeleteOptions& options,
                               const std::stop_token& stop) const {
  const Site site = state_->site(stop, options.dryRun);
  return deleteGangs(
      gangsDescribedBy(std::move(sources), state_->selector, state_->usualNamespace(site), site), options,
      site);
}

void Launcher::collectGarbage(const CollectOptions& options, const std::stop_token& stop) const {
  const Site site = state_->site(stop, options.dryRun);
  collectGarbageIn(options.allNamespaces ? "" : state_->usualNamespace(site), options.grace, site);
}

}  // namespace gangline
