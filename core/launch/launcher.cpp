#include "gangline/launcher.hpp"

#include "launch/binding.hpp"
#include "launch/collection.hpp"
#include "launch/deletion.hpp"
#include "launch/gang_names.hpp"
#include "launch/outpost.hpp"
#include "launch/submission.hpp"

namespace gangline {

struct Launcher::State : Outpost {
  using Outpost::Outpost;
};

Launcher::Launcher(const Options& options, ClusterOptions cluster, Listener listener)
    : state_(std::make_shared<State>(options, std::move(cluster), std::move(listener))) {}

std::vector<Submitted> Launcher::submit(std::vector<Source> sources, const SubmitOptions& options,
                                        const std::stop_token& stop) const {
  State& state = *state_;
  const auto orderIn = [&](const std::string& usual) {
    return readOrder(std::move(sources), state.toolbox(), state.selector(), usual);
  };
  if (options.dryRun == DryRun::client) {
    return previewOrder(orderIn(state.usualNamespace()), state.toolbox(), state.reporter(), options.strict);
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
  const auto gangs = readGangNames(names, state_->usualNamespace(site), site.kinds());
  return deleteGangs(gangs, options, site);
}

bool Launcher::removeDescribed(std::vector<Source> sources, const DeleteOptions& options,
                               const std::stop_token& stop) const {
  const Site site = state_->site(stop, options.dryRun);
  const auto warnOfOther = [&](const Parsed& object) {
    site.reporter.warn(object.origin.warning("is part of no gang, so it stays; `kubectl delete` removes it"));
  };
  const auto gangs = gangsDescribedBy(std::move(sources), state_->selector(), state_->usualNamespace(site),
                                      site.toolbox, warnOfOther);
  return deleteGangs(gangs, options, site);
}

void Launcher::collectGarbage(const CollectOptions& options, const std::stop_token& stop) const {
  const Site site = state_->site(stop, options.dryRun);
  collectGarbageIn(options.allNamespaces ? "" : state_->usualNamespace(site), options.grace, site);
}

}  // namespace gangline
