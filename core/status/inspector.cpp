#include "status/inspector.hpp"

#include <algorithm>
#include <iterator>

#include "reconcile/gang_key.hpp"
#include "status/trimming.hpp"
#include "submit/gang_names.hpp"

namespace gangline {
namespace {

/// A list in such a namespace is merely empty. Few users may ask this, and the others need not hear of that.
bool isMissingNamespace(const std::string& name, const Client& client) {
  MissingRights unheard;
  return !name.empty() &&
         ApiReader(client, &unheard).get({"", "Namespace", "", name}).state == Fact::State::missing;
}

}  // namespace

Inspector::Inspector(const Options& options, ClusterOptions cluster,
                     const std::vector<std::string>& snapshots, Listener listener)
    : factory_(options, std::move(cluster), std::move(listener)) {
  if (!snapshots.empty()) snapshot_.emplace(gangIndex);
  for (const auto& path : snapshots) readSnapshot(path, trimmed, *snapshot_);
}

FitReport Inspector::fit(std::vector<Source> sources) {
  const PlannerConfig& config = factory_.config();
  const Input input =
      readInputGangs(std::move(sources), config, factory_.selector(), factory_.usualNamespace());
  MissingRights rights;
  if (!snapshot_) {
    const ClusterContext cluster = factory_.cluster({});
    FitReport result = fitOf(input, ApiReader(cluster.client, &rights), config, &cluster.client, rights);
    if (auto warning = rights.warning("not all was evaluated")) {
      result.warnings.push_back(std::move(*warning));
    }
    return result;
  }
  const bool hasNoPods = snapshot_->storeOf("", "Pod").size() == 0;
  FitReport result = fitOf(input, *snapshot_, config, nullptr, rights);
  if (!result.room) {
    throw Error({"the snapshot has no nodes; save it with `kubectl get nodes,pods -A -o json`"});
  }
  if (hasNoPods) result.warnings.push_back({"the snapshot has no pods, so the nodes count as empty"});
  return result;
}

Inspector::Question Inspector::aboutNames(const std::vector<std::string>& names, bool allNamespaces) const {
  const std::string scope = allNamespaces ? "" : factory_.usualNamespace();
  return {{scope, readGangNames(names, scope, factory_.config().settings.kinds)}};
}

Inspector::Question Inspector::aboutManifests(std::vector<Source> sources) const {
  Question question;
  for (const ObjectId& gang : gangsDescribedBy(std::move(sources), factory_.selector(),
                                               factory_.usualNamespace(), factory_.config())) {
    question[gang.namespaceName].push_back(gang);
  }
  return question;
}

StatusReport Inspector::status(const Question& question) {
  if (snapshot_) return statusOfAll(*snapshot_, question);

  const Client client = factory_.cluster({}).client;
  MissingRights rights;
  StatusReport report = statusOfAll(ApiReader(client, &rights), question);
  if (auto warning = rights.warning("not all was seen")) report.warnings.push_back(std::move(*warning));
  for (const auto& [scope, names] : question) {
    if (report.gangs.empty() && isMissingNamespace(scope, client)) {
      report.warnings.push_back({"the namespace " + scope + " does not exist"});
    }
  }
  return report;
}

StatusReport Inspector::statusOfAll(const Reader& reader, const Question& question) const {
  StatusReport all;
  for (const auto& [scope, names] : question) {
    StatusReport report = statusOf(reader, scope, names, factory_.selector(), factory_.config());
    std::ranges::move(report.gangs, std::back_inserter(all.gangs));
    std::ranges::move(report.notFound, std::back_inserter(all.notFound));
    std::ranges::move(report.warnings, std::back_inserter(all.warnings));
    all.time = report.time;
  }
  return all;
}

}  // namespace gangline
