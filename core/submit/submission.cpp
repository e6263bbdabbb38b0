#include "submit/submission.hpp"

#include "manifest/text.hpp"
#include "pipeline/identity.hpp"
#include "submit/gang_submission.hpp"
#include "submit/other_objects.hpp"
#include "system/parallel.hpp"

namespace gangline {
namespace {

using Warnings = std::vector<Diagnostic>;

void announce(const Warnings& warnings, Reporter& reporter, bool strict) {
  for (const auto& warning : warnings) reporter.warn(warning);
  if (strict) refuseWarnings(warnings.size());
}

Warnings warningsOfDrafts(const Input& order) {
  Warnings warnings;
  for (const auto& gang : order.gangs) {
    warnings.insert(warnings.end(), gang.draft.warnings.begin(), gang.draft.warnings.end());
  }
  warnings.insert(warnings.end(), order.warnings.begin(), order.warnings.end());
  return warnings;
}

class Submission {
 public:
  Submission(Input& order, const ClusterContext& cluster, const SubmitOptions& options)
      : order_(order),
        cluster_{cluster.client.warningTo([this](const std::string& text) { hearServer(text); }),
                 cluster.config, cluster.reporter, cluster.dryRun},
        options_(options),
        others_(std::move(order.others), cluster_, rights_),
        checks_{cluster_, rights_, others_.fresh()} {}

  std::vector<Submitted> run() {
    std::vector<Submitted> submitted;
    try {
      if (cluster_.isDry()) checkNamespacesExist();
      others_.createGroundwork();
      prepare();
      others_.createTheRest();
      for (std::size_t i = 0; i < launches_.size(); ++i) {
        onBehalfOf(order_.gangs[i].origin(),
                   [&] { submitted.push_back(launch(launches_[i], order_.gangs[i])); });
      }
    } catch (...) {
      // Any gang may need any of them.
      if (submitted.empty() && std::ranges::none_of(launches_, &GangSubmission::mayStand)) others_.rollBack();
      throw;
    }
    announce(lateWarnings(), cluster_.reporter, false);
    return submitted;
  }

 private:
  void checkNamespacesExist() const {
    for (const auto& object : others_.fresh()) {
      const ObjectId id = ObjectId::of(object.value);
      const auto isInIt = [&](const InputGang& gang) { return gang.draft.gang.namespaceName == id.name; };
      if (id.kind != "Namespace" || std::ranges::none_of(order_.gangs, isInIt)) continue;
      throw object.origin.error(
          "does not exist yet, so the server can try nothing in it; create it first, or use "
          "--dry-run=client");
    }
  }

  void prepare() {
    std::vector<std::optional<GangSubmission>> prepared(order_.gangs.size());
    forEachOnThreads(prepared.size(), parallelRequests, [&](std::size_t i) {
      const InputGang& gang = order_.gangs[i];
      onBehalfOf(gang.origin(), [&] { prepared[i].emplace(gang, checks_, options_.skipChecks); });
    });
    for (auto& launch : prepared) {
      if (launch) launches_.push_back(std::move(*launch));
    }
    Warnings warnings;
    for (const auto& launch : launches_) std::ranges::copy(launch.warnings(), std::back_inserter(warnings));
    std::ranges::copy(order_.warnings, std::back_inserter(warnings));
    if (options_.strict) std::ranges::move(lateWarnings(), std::back_inserter(warnings));
    announce(warnings, cluster_.reporter, options_.strict);
  }

  Submitted launch(GangSubmission& prepared, const InputGang& gang) {
    constexpr int mostTries = 3;
    for (int tries = 1;; ++tries) {
      try {
        return prepared.run();
      } catch (const ApiError& error) {
        const bool wasOvertaken =
            error.reason() == ApiError::Reason::exists || error.reason() == ApiError::Reason::conflict;
        if (!wasOvertaken || tries == mostTries) throw;
        // If that was by a submit of the same gang, it will do.
        prepared = GangSubmission(gang, checks_, options_.skipChecks);
        if (!prepared.hasPrecedent()) throw;
      }
    }
  }

  void hearServer(const std::string& warning) {
    const std::scoped_lock lock(mutex_);
    serverWarnings_.insert(warning);
  }

  /// These wait for the end, so that they do not bury an error that has the same cause.
  Warnings lateWarnings() {
    Warnings warnings;
    if (auto warning = rights_.warning("some checks were left out")) warnings.push_back(std::move(*warning));
    for (const auto& text : serverWarnings_) warnings.push_back({"the cluster says: " + text});
    return warnings;
  }

  const Input& order_;
  std::mutex mutex_;
  std::set<std::string> serverWarnings_;
  ClusterContext cluster_;
  const SubmitOptions& options_;
  MissingRights rights_;
  OtherObjects others_;
  Checks checks_;
  std::vector<GangSubmission> launches_;
};

}  // namespace

std::vector<Submitted> submitAll(Input order, const ClusterContext& cluster, const SubmitOptions& options) {
  return Submission(order, cluster, options).run();
}

std::vector<Submitted> previewAll(Input order, const PlannerConfig& config, Reporter& reporter, bool strict) {
  announce(warningsOfDrafts(order), reporter, strict);
  for (const auto& object : order.others) reporter.change({Change::Verb::created, object.value});
  std::vector<Submitted> submitted;
  for (auto& gang : order.gangs) {
    Stamp stamp = stampFor(gang.request.intake, config);
    stamp.run = config.settings.runId;
    for (auto& part : partsOf(gang.draft, gang.workload(), stamp)) {
      reporter.change({Change::Verb::created, std::move(part.object), workloadOf(gang.draft.gang).display()});
    }
    submitted.push_back({Submitted::Outcome::created, std::move(gang.draft)});
  }
  return submitted;
}

}  // namespace gangline
