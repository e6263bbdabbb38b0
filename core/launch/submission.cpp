#include "launch/submission.hpp"

#include "launch/companions.hpp"
#include "launch/gang_launch.hpp"
#include "manifest/text.hpp"
#include "system/parallel.hpp"

namespace gangline {
namespace {

using Warnings = std::vector<Diagnostic>;

void announce(const Warnings& warnings, Reporter& reporter, bool strict) {
  for (const auto& warning : warnings) reporter.warn(warning);
  if (strict && !warnings.empty()) throw Error({"--strict, and " + counted(warnings.size(), "warning")});
}

Warnings warningsOfDrafts(const Order& order) {
  Warnings warnings;
  for (const auto& gang : order.gangs)
    warnings.insert(warnings.end(), gang.draft.warnings.begin(), gang.draft.warnings.end());
  warnings.insert(warnings.end(), order.warnings.begin(), order.warnings.end());
  return warnings;
}

class Submission {
 public:
  Submission(Order& order, const Site& site, const SubmitOptions& options)
      : order_(order),
        site_(site),
        options_(options),
        companions_(std::move(order.others), site, rights_),
        checks_{site, rights_, companions_.fresh()} {}

  std::vector<Submitted> run() {
    std::vector<Submitted> submitted;
    bool anyStands = false;
    try {
      companions_.createGroundwork();
      std::vector<std::optional<GangLaunch>> launches = prepare();
      companions_.createTheRest();
      for (std::size_t i = 0; i < launches.size(); ++i) {
        anyStands = anyStands || launches[i]->hasStarted();
        onBehalfOf(order_.gangs[i].workload().origin(),
                   [&] { submitted.push_back(launch(*launches[i], order_.gangs[i])); });
        anyStands = true;
      }
    } catch (...) {
      if (!anyStands) companions_.rollBack();  // Any gang may need any of them.
      throw;
    }
    announce(lateWarnings(), site_.reporter, false);
    return submitted;
  }

 private:
  std::vector<std::optional<GangLaunch>> prepare() {
    std::vector<std::optional<GangLaunch>> launches(order_.gangs.size());
    forEachOnThreads(launches.size(), parallelRequests, [&](std::size_t i) {
      const OrderedGang& gang = order_.gangs[i];
      onBehalfOf(gang.workload().origin(), [&] { launches[i].emplace(gang, checks_, options_.skipChecks); });
    });
    Warnings warnings;
    for (const auto& launch : launches)
      warnings.insert(warnings.end(), launch->warnings().begin(), launch->warnings().end());
    warnings.insert(warnings.end(), order_.warnings.begin(), order_.warnings.end());
    if (options_.strict) std::ranges::move(lateWarnings(), std::back_inserter(warnings));
    announce(warnings, site_.reporter, options_.strict);
    return launches;
  }

  Submitted launch(GangLaunch& prepared, const OrderedGang& gang) {
    try {
      return prepared.run();
    } catch (const ApiError& error) {
      if (error.reason() != ApiError::Reason::exists) throw;
      // Someone was quicker. If it was with the same gang, that will do.
      GangLaunch again(gang, checks_, options_.skipChecks);
      if (!again.hasPrecedent()) throw;
      return again.run();
    }
  }

  /// These wait for the end, so that they do not bury an error that has the same cause.
  Warnings lateWarnings() {
    Warnings warnings;
    if (auto warning = rights_.warning("some checks were left out")) warnings.push_back(std::move(*warning));
    for (const auto& text : site_.client.takeWarnings()) warnings.push_back({"the cluster says: " + text});
    return warnings;
  }

  const Order& order_;
  const Site& site_;
  const SubmitOptions& options_;
  MissingRights rights_;
  Companions companions_;
  Checks checks_;
};

}  // namespace

std::vector<Submitted> submitOrder(Order order, const Site& site, const SubmitOptions& options) {
  if (options.strict) announce(warningsOfDrafts(order), site.reporter, true);
  return Submission(order, site, options).run();
}

std::vector<Submitted> previewOrder(Order order, const Toolbox& toolbox, Reporter& reporter, bool strict) {
  announce(warningsOfDrafts(order), reporter, strict);
  for (const auto& object : order.others) reporter.change({Change::Verb::created, object.value});
  std::vector<Submitted> submitted;
  for (auto& gang : order.gangs) {
    Stamp stamp = stampFor(gang.request.intake, toolbox);
    stamp.run = toolbox.settings.runId;
    for (auto& part : partsOf(gang.draft, gang.workload(), stamp))
      reporter.change({Change::Verb::created, std::move(part.object)});
    submitted.push_back({Submitted::Outcome::created, std::move(gang.draft)});
  }
  return submitted;
}

}  // namespace gangline
