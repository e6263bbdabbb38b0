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

Warnings warningsOfDrafts(const Input& input) {
  Warnings warnings;
  for (const auto& gang : input.gangs) {
    warnings.insert(warnings.end(), gang.draft.warnings.begin(), gang.draft.warnings.end());
  }
  warnings.insert(warnings.end(), input.warnings.begin(), input.warnings.end());
  return warnings;
}

class Submission {
 public:
  Submission(Input& input, const ClusterContext& cluster, const SubmitOptions& options,
             IfDifferent ifDifferent)
      : input_(input),
        cluster_{cluster.client.warningTo([this](const std::string& text) { noteServerWarning(text); }),
                 cluster.config, cluster.reporter, cluster.dryRun},
        options_(options),
        others_(std::move(input.others), cluster_, rights_),
        nodeCheck_(cluster_.client),
        context_{cluster_,  rights_,     informant(),
                 options,   ifDifferent, GroupNames(input.gangs, ApiReader(cluster_.client)),
                 nodeCheck_} {}

  std::vector<Submitted> run() {
    std::vector<Submitted> submitted;
    try {
      if (cluster_.isDry()) checkNamespacesExist();
      others_.createPrerequisites();
      prepare();
      others_.createTheRest();
      for (std::size_t i = 0; i < gangs_.size(); ++i) {
        onBehalfOf(input_.gangs[i].origin(),
                   [&] { submitted.push_back(launch(gangs_[i], input_.gangs[i])); });
      }
    } catch (...) {
      // Any gang may need any of the other objects.
      if (submitted.empty() && std::ranges::none_of(gangs_, &GangSubmission::mayExist)) others_.rollBack();
      throw;
    }
    announce(lateWarnings(), cluster_.reporter, false);
    return submitted;
  }

 private:
  Informant informant() {
    return {
        .find = [this](const ObjectId& id) { return others_.find(id, rights_); },
        .search =
            [this](const Search& search) { return listFor(search, ApiReader(cluster_.client, &rights_)); }};
  }

  void checkNamespacesExist() const {
    for (const auto& object : others_.fresh()) {
      const ObjectId id = ObjectId::of(object.value);
      const auto isInIt = [&](const InputGang& gang) { return gang.draft.gang.namespaceName == id.name; };
      if (id.kind != "Namespace" || std::ranges::none_of(input_.gangs, isInIt)) continue;
      throw object.origin.error(
          "does not exist yet, so the server can try nothing in it; create it first, or use "
          "--dry-run=client");
    }
  }

  void prepare() {
    std::vector<std::optional<GangSubmission>> prepared(input_.gangs.size());
    forEachOnThreads(prepared.size(), parallelRequests, [&](std::size_t i) {
      const InputGang& gang = input_.gangs[i];
      onBehalfOf(gang.origin(), [&] { prepared[i].emplace(gang, context_); });
    });
    for (auto& gang : prepared) {
      if (gang) gangs_.push_back(std::move(*gang));
    }
    Warnings warnings;
    for (const auto& gang : gangs_) std::ranges::copy(gang.warnings(), std::back_inserter(warnings));
    std::ranges::copy(input_.warnings, std::back_inserter(warnings));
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
        // If another submit of the same gang was faster, this one resumes its run.
        prepared = GangSubmission(gang, context_);
        if (!prepared.wasFound()) throw;
      }
    }
  }

  void noteServerWarning(const std::string& warning) {
    const std::scoped_lock lock(mutex_);
    serverWarnings_.insert(warning);
  }

  /// These warnings are held back until the end, so that they do not bury an error that has the same cause.
  Warnings lateWarnings() {
    Warnings warnings;
    if (auto warning = rights_.warning("some checks were left out")) warnings.push_back(std::move(*warning));
    for (const auto& text : serverWarnings_) warnings.push_back({"the cluster says: " + text});
    return warnings;
  }

  const Input& input_;
  std::mutex mutex_;
  std::set<std::string> serverWarnings_;
  ClusterContext cluster_;
  const SubmitOptions& options_;
  MissingRights rights_;
  OtherObjects others_;
  NodeCheck nodeCheck_;
  SubmitContext context_;
  std::vector<GangSubmission> gangs_;
};

}  // namespace

std::vector<Submitted> submitAll(Input input, const ClusterContext& cluster, const SubmitOptions& options,
                                 IfDifferent ifDifferent) {
  return Submission(input, cluster, options, ifDifferent).run();
}

std::vector<Submitted> previewAll(Input input, const PlannerConfig& config, Reporter& reporter, bool strict) {
  announce(warningsOfDrafts(input), reporter, strict);
  for (const auto& object : input.others) reporter.change({Change::Verb::created, object.value});
  std::vector<Submitted> submitted;
  for (auto& gang : input.gangs) {
    Stamp stamp = stampFor(gang.request.intake, config);
    stamp.run = config.settings.runId;
    const auto suspension = initialSuspensionOf(gang, config.settings.kinds);
    for (auto& part : submittedObjects(gang.draft, gang.workload(), stamp, suspension, config)) {
      reporter.change({Change::Verb::created, std::move(part.object), workloadOf(gang.draft.gang).display()});
    }
    submitted.push_back({Submitted::Outcome::created, std::move(gang.draft)});
  }
  return submitted;
}

}  // namespace gangline
