#include "gangline/launcher.hpp"

#include "reconcile/client_factory.hpp"
#include "submit/deletion.hpp"
#include "submit/gang_names.hpp"
#include "submit/gang_suspension.hpp"
#include "submit/garbage_collection.hpp"
#include "submit/submission.hpp"
#include "submit/wait.hpp"

namespace gangline {

struct Launcher::State : ClientFactory {
  using ClientFactory::ClientFactory;
};

Launcher::Launcher(const Options& options, ClusterOptions cluster, Listener listener)
    : state_(std::make_shared<State>(options, std::move(cluster), std::move(listener))) {}

std::vector<Submitted> Launcher::submit(std::vector<Source> sources, const SubmitOptions& options,
                                        const std::stop_token& stop) const {
  State& state = *state_;
  Input input = readInputGangs(std::move(sources), state);
  if (options.dryRun == DryRun::client)
    return previewAll(std::move(input), state.config(), state.reporter(), options.strict);
  return submitAll(std::move(input), state.cluster(stop, options.dryRun), options);
}

std::vector<Submitted> Launcher::apply(std::vector<Source> sources, const ApplyOptions& options,
                                       const std::stop_token& stop) const {
  const ClusterContext cluster =
      state_->cluster(stop, options.submit.dryRun == DryRun::none ? DryRun::none : DryRun::server);
  return submitAll(readInputGangs(std::move(sources), *state_), cluster, options.submit,
                   options.force ? IfDifferent::replace : IfDifferent::update);
}

Binding Launcher::waitUntilBound(const Submitted& gang, std::chrono::milliseconds timeout,
                                 const std::stop_token& stop) const {
  const bool hasEnded = gang.outcome == Submitted::Outcome::ended;  // No more pods will come.
  return awaitBinding(gang.plan.gang, state_->cluster(stop), deadlineIn(hasEnded ? Duration() : timeout));
}

bool Launcher::remove(const std::vector<std::string>& names, const DeleteOptions& options,
                      const std::stop_token& stop) const {
  const ClusterContext cluster = state_->cluster(stop, options.dryRun);
  const auto gangs = readGangNames(names, state_->usualNamespace(), cluster.kinds());
  return deleteGangs(gangs, options, cluster);
}

bool Launcher::removeDescribed(std::vector<Source> sources, const DeleteOptions& options,
                               const std::stop_token& stop) const {
  const ClusterContext cluster = state_->cluster(stop, options.dryRun);
  const auto warnOfOther = [&](const Parsed& object) {
    cluster.reporter.warn(
        object.origin.warning("is part of no gang, so it stays; `kubectl delete` removes it"));
  };
  const auto gangs = gangsDescribedBy(std::move(sources), *state_, warnOfOther);
  return deleteGangs(gangs, options, cluster);
}

void Launcher::suspend(const std::vector<std::string>& names, const SuspendOptions& options,
                       const std::stop_token& stop) const {
  const ClusterContext cluster = state_->cluster(stop, options.dryRun);
  suspendGangs(readGangNames(names, state_->usualNamespace(), cluster.kinds()), cluster);
}

void Launcher::resume(const std::vector<std::string>& names, const SuspendOptions& options,
                      const std::stop_token& stop) const {
  const ClusterContext cluster = state_->cluster(stop, options.dryRun);
  resumeGangs(readGangNames(names, state_->usualNamespace(), cluster.kinds()), cluster);
}

void Launcher::collectGarbage(const CollectOptions& options, const std::stop_token& stop) const {
  const ClusterContext cluster = state_->cluster(stop, options.dryRun);
  collectGarbageIn(options.allNamespaces ? "" : state_->usualNamespace(), options.grace, cluster);
}

}  // namespace gangline
