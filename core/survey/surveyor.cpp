#include "survey/surveyor.hpp"

#include "launch/gang_names.hpp"

namespace gangline {

Surveyor::Surveyor(const Options& options, ClusterOptions cluster, const std::vector<std::string>& snapshots,
                   Listener listener)
    : outpost_(options, std::move(cluster), std::move(listener)) {
  if (!snapshots.empty()) snapshot_.emplace(snapshots);
}

Forecast Surveyor::fit(std::vector<Source> sources) {
  const Toolbox& toolbox = outpost_.toolbox();
  const Order order = readOrder(std::move(sources), toolbox, outpost_.selector(), usualNamespace());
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

RollCall Surveyor::status(const std::vector<std::string>& names, bool allNamespaces) {
  const Toolbox& toolbox = outpost_.toolbox();
  const std::string scope = allNamespaces ? "" : usualNamespace();
  const auto ids = readGangNames(names, scope, toolbox.settings.kinds);
  if (snapshot_) return callRoll(*snapshot_, scope, ids, outpost_.selector(), toolbox);

  MissingRights rights;
  RollCall roll =
      callRoll(LiveView(outpost_.site({}).client, rights), scope, ids, outpost_.selector(), toolbox);
  if (auto warning = rights.warning("not all was seen")) roll.warnings.push_back(std::move(*warning));
  return roll;
}

}  // namespace gangline
