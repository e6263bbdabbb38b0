#include "launch/submission.hpp"

#include "launch/companions.hpp"
#include "launch/gang_launch.hpp"
#include "manifest/text.hpp"
#include "pipeline/identity.hpp"
#include "system/parallel.hpp"

namespace gangline {
namespace {

using Warnings = std::vector<Diagnostic>;

void announce(const Warnings& warnings, Reporter& reporter, bool strict) {
  for (const auto& warning : warnings) reporter.warn(warning);
  if (strict) refuseWarnings(warnings.size());
}

Warnings warningsOfDrafts(const Order& order) {
  Warnings warnings;
  for (const auto& gang : order.gangs) {
    warnings.insert(warnings.end(), gang.draft.warnings.begin(), gang.draft.warnings.end());
  }
  warnings.insert(warnings.end(), order.warnings.begin(), order.warnings.end());
  return warnings;
}

class Submission {
 public:
  Submission(Order& order, const Site& site, const SubmitOptions& options)
      : order_(order),
        site_{site.client.warningTo([this](const std::string& text) { hearServer(text); }), site.toolbox,
              site.reporter, site.dryRun},
        options_(options),
        companions_(std::move(order.others), site_, rights_),
        checks_{site_, rights_, companions_.fresh()} {}

  std::vector<Submitted> run() {
    std::vector<Submitted> submitted;
    try {
      if (site_.isDry()) checkNamespacesExist();
      companions_.createGroundwork();
      prepare();
      companions_.createTheRest();
      for (std::size_t i = 0; i < launches_.size(); ++i) {
        onBehalfOf(order_.gangs[i].origin(),
                   [&] { submitted.push_back(launch(launches_[i], order_.gangs[i])); });
      }
    } catch (...) {
      // Any gang may need any of them.
      if (submitted.empty() && std::ranges::none_of(launches_, &GangLaunch::mayStand)) companions_.rollBack();
      throw;
    }
    announce(lateWarnings(), site_.reporter, false);
    return submitted;
  }

 private:
  void checkNamespacesExist() const {
    for (const auto& object : companions_.fresh()) {
      const ObjectId id = ObjectId::of(object.value);
      const auto isInIt = [&](const OrderedGang& gang) { return gang.draft.gang.namespaceName == id.name; };
      if (id.kind != "Namespace" || std::ranges::none_of(order_.gangs, isInIt)) continue;
      throw object.origin.error(
          "does not exist yet, so the server can try nothing in it; create it first, or use "
          "--dry-run=client");
    }
  }

  void prepare() {
    std::vector<std::optional<GangLaunch>> prepared(order_.gangs.size());
    forEachOnThreads(prepared.size(), parallelRequests, [&](std::size_t i) {
      const OrderedGang& gang = order_.gangs[i];
      onBehalfOf(gang.origin(), [&] { prepared[i].emplace(gang, checks_, options_.skipChecks); });
    });
    for (auto& launch : prepared) {
      if (launch) launches_.push_back(std::move(*launch));
    }
    Warnings warnings;
    for (const auto& launch : launches_) std::ranges::copy(launch.warnings(), std::back_inserter(warnings));
    std::ranges::copy(order_.warnings, std::back_inserter(warnings));
    if (options_.strict) std::ranges::move(lateWarnings(), std::back_inserter(warnings));
    announce(warnings, site_.reporter, options_.strict);
  }

  Submitted launch(GangLaunch& prepared, const OrderedGang& gang) {
    constexpr int mostTries = 3;
    for (int tries = 1;; ++tries) {
      try {
        return prepared.run();
      } catch (const ApiError& error) {
        const bool wasOvertaken =
            error.reason() == ApiError::Reason::exists || error.reason() == ApiError::Reason::conflict;
        if (!wasOvertaken || tries == mostTries) throw;
        // If that was by a submit of the same gang, it will do.
        prepared = GangLaunch(gang, checks_, options_.skipChecks);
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

  const Order& order_;
  std::mutex mutex_;
  std::set<std::string> serverWarnings_;
  Site site_;
  const SubmitOptions& options_;
  MissingRights rights_;
  Companions companions_;
  Checks checks_;
  std::vector<GangLaunch> launches_;
};

}  // namespace

std::vector<Submitted> submitOrder(Order order, const Site& site, const SubmitOptions& options) {
  return Submission(order, site, options).run();
}

std::vector<Submitted> previewOrder(Order order, const Toolbox& toolbox, Reporter& reporter, bool strict) {
  announce(warningsOfDrafts(order), reporter, strict);
  for (const auto& object : order.others) reporter.change({Change::Verb::created, object.value});
  std::vector<Submitted> submitted;
  for (auto& gang : order.gangs) {
    Stamp stamp = stampFor(gang.request.intake, toolbox);
    stamp.run = toolbox.settings.runId;
    for (auto& part : partsOf(gang.draft, gang.workload(), stamp)) {
      reporter.change({Change::Verb::created, std::move(part.object), workloadOf(gang.draft.gang).display()});
    }
    submitted.push_back({Submitted::Outcome::created, std::move(gang.draft)});
  }
  return submitted;
}

}  // namespace gangline
