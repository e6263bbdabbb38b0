#include "survey/surveyor.hpp"

#include <algorithm>
#include <iterator>

#include "launch/checks.hpp"
#include "launch/gang_names.hpp"

namespace gangline {
namespace {

/// A list in such a namespace is merely empty. Few users may ask this, and the others need not hear of that.
bool isMissingNamespace(const std::string& name, const Client& client) {
  MissingRights unheard;
  return !name.empty() && factOf({"", "Namespace", "", name}, client, unheard).state == Fact::State::missing;
}

}  // namespace

Surveyor::Surveyor(const Options& options, ClusterOptions cluster, const std::vector<std::string>& snapshots,
                   Listener listener)
    : outpost_(options, std::move(cluster), std::move(listener)) {
  if (!snapshots.empty()) snapshot_.emplace(snapshots);
}

Forecast Surveyor::fit(std::vector<Source> sources) {
  const Toolbox& toolbox = outpost_.toolbox();
  const Order order = readOrder(std::move(sources), toolbox, outpost_.selector(), outpost_.usualNamespace());
  MissingRights rights;
  if (!snapshot_) {
    const Site site = outpost_.site({});
    Forecast result = forecast(order, LiveView(site.client, rights), toolbox, &site, rights);
    if (auto warning = rights.warning("not all was evaluated")) {
      result.warnings.push_back(std::move(*warning));
    }
    return result;
  }
  const bool hasNoPods = snapshot_->takeAsSeen("", "Pod");
  Forecast result = forecast(order, *snapshot_, toolbox, nullptr, rights);
  if (!result.room) {
    throw Error({"the snapshot has no nodes; save it with `kubectl get nodes,pods -A -o json`"});
  }
  if (hasNoPods) result.warnings.push_back({"the snapshot has no pods, so the nodes count as empty"});
  return result;
}

Surveyor::Question Surveyor::aboutNames(const std::vector<std::string>& names, bool allNamespaces) const {
  const std::string scope = allNamespaces ? "" : outpost_.usualNamespace();
  return {{scope, readGangNames(names, scope, outpost_.toolbox().settings.kinds)}};
}

Surveyor::Question Surveyor::aboutManifests(std::vector<Source> sources) const {
  Question question;
  for (const ObjectId& gang : gangsDescribedBy(std::move(sources), outpost_.selector(),
                                               outpost_.usualNamespace(), outpost_.toolbox())) {
    question[gang.namespaceName].push_back(gang);
  }
  return question;
}

RollCall Surveyor::status(const Question& question) {
  if (snapshot_) return callRolls(*snapshot_, question);

  const Client client = outpost_.site({}).client;
  MissingRights rights;
  RollCall roll = callRolls(LiveView(client, rights), question);
  if (auto warning = rights.warning("not all was seen")) roll.warnings.push_back(std::move(*warning));
  for (const auto& [scope, names] : question) {
    if (roll.gangs.empty() && isMissingNamespace(scope, client)) {
      roll.warnings.push_back({"the namespace " + scope + " does not exist"});
    }
  }
  return roll;
}

RollCall Surveyor::callRolls(const View& view, const Question& question) const {
  RollCall all;
  for (const auto& [scope, names] : question) {
    RollCall roll = callRoll(view, scope, names, outpost_.selector(), outpost_.toolbox());
    std::ranges::move(roll.gangs, std::back_inserter(all.gangs));
    std::ranges::move(roll.notFound, std::back_inserter(all.notFound));
    std::ranges::move(roll.warnings, std::back_inserter(all.warnings));
    all.time = roll.time;
  }
  return all;
}

}  // namespace gangline
