#include "launch/gang_launch.hpp"

#include <fmt/core.h>

#include "launch/live.hpp"
#include "launch/probe.hpp"
#include "launch/teardown.hpp"
#include "manifest/text.hpp"
#include "pipeline/identity.hpp"

namespace gangline {
namespace {

bool isCurrent(const Observed& observed, const ObjectId& id) {
  const auto seen = observed.objects.find(id);
  return seen != observed.objects.end() && seen->second.standing == Sighting::Standing::current;
}

bool isPodStage(const Part& part) { return part.stage == Stage::workload || part.stage == Stage::spares; }

}  // namespace

GangLaunch::GangLaunch(const OrderedGang& gang, const Checks& checks, bool skipChecks)
    : gang_(&gang), checks_(&checks), stamp_(stampFor(gang.request.intake, checks.site.toolbox)) {
  const Site& site = checks.site;
  if (const Scheduler* scheduler = gang.request.intake.scheduler) {
    circumstances_.groupVersion = chooseGroupVersion(*scheduler, site.client);
  }
  precedent_ = judgePrecedent(lookFor(gang, site.client, checks.rights), stamp_, gang.draft.gang);
  stamp_.run = precedent_.run.empty() ? site.toolbox.settings.runId : precedent_.run;
  if (stamp_.run.empty()) stamp_.run = newRunId();
  circumstances_.runId = stamp_.run;

  // A closed queue or a full quota is no reason to fail over what is there already.
  const bool isNew = precedent_.run.empty();
  if (!isNew || skipChecks) replan();
  if (!skipChecks && (isNew || hasCreationsLeft())) check();
  warnings_.insert(warnings_.begin(), plan_.warnings.begin(), plan_.warnings.end());
  warnOfWhatStaysUndone();
}

void GangLaunch::replan() {
  PlanRequest request = gang_->request;
  request.circumstances = circumstances_;
  plan_ = plan(std::move(request), checks_->site.toolbox);
  wanted_ = partsOf(plan_, gang_->workload(), stamp_);
  for (auto& part : wanted_) {
    if (checks_->site.client.resourceOf(part.object).namespaced) continue;
    erase(part.object, FieldPath{"metadata", "namespace"});
    part.id.namespaceName.clear();
  }
  // Finished work is not run again, and its group does not take the queue's room again.
  std::erase_if(wanted_, [&](const Part& part) {
    return (precedent_.hasEnded || (precedent_.isLaunched && isPodStage(part))) &&
           !isCurrent(precedent_.observed, part.id);
  });
}

void GangLaunch::check() {
  circumstances_.sizes = measureRoles(*gang_, checks_->site, checks_->rights, warnings_);
  replan();
  const auto warn = [&](const std::vector<std::string>& messages) {
    for (const auto& message : messages) warnings_.push_back(gang_->workload().origin().warning(message));
  };
  for (const auto& step : checks_->site.toolbox.steps) warn(checks_->byPlugin(step, plan_));
  if (const Scheduler* scheduler = gang_->request.intake.scheduler)
    warn(checks_->byPlugin(scheduler->step, plan_));
  warn(checks_->ofQuotas(plan_.gang));
}

bool GangLaunch::hasCreationsLeft() const {
  return std::ranges::any_of(wanted_,
                             [&](const Part& part) { return !isCurrent(precedent_.observed, part.id); });
}

void GangLaunch::warnOfWhatStaysUndone() {
  const Origin& origin = gang_->workload().origin();
  const auto lost =
      plan_.workload.size() - static_cast<std::size_t>(std::ranges::count_if(wanted_, isPodStage));
  if (lost > 0 && !precedent_.hasEnded) {
    warnings_.push_back(origin.warning(
        fmt::format("has lost {} since it was launched; to start over, delete it and submit it again",
                    counted(lost, "pod"))));
  }
  for (const auto& part : wanted_) {
    if (part.id.namespaceName == plan_.gang.namespaceName) continue;
    warnings_.push_back(origin.warning(fmt::format(
        "{} is outside the gang's namespace, so it will not be deleted with the gang", part.id.display())));
  }
}

Submitted GangLaunch::run() {
  const Site& site = checks_->site;
  for (const auto& part : wanted_) {
    if (!isCurrent(precedent_.observed, part.id)) continue;
    site.reporter.change({Change::Verb::unchanged, precedent_.observed.objects.at(part.id).object});
  }
  const bool wasWhole = !hasCreationsLeft();
  Convergence convergence(site, precedent_.observed, workloadOf(plan_.gang).display(),
                          "left by an earlier attempt");
  try {
    convergence.reach(wanted_);
  } catch (...) {
    // A gang that may be running keeps all that it has.
    if (!site.dryRun && !precedent_.hasStarted) rollBack(convergence);
    throw;
  }
  using Outcome = Submitted::Outcome;
  if (precedent_.hasEnded) return {Outcome::ended, std::move(plan_)};
  if (precedent_.run.empty()) return {Outcome::created, std::move(plan_)};
  return {wasWhole && !convergence.hasChangedAnything() ? Outcome::unchanged : Outcome::resumed,
          std::move(plan_)};
}

void GangLaunch::rollBack(const Convergence& convergence) const {
  const Site site = checks_->site.unstoppable();
  const ObjectId gang = workloadOf(plan_.gang);
  try {
    std::vector<Json> ours;
    for (const auto& [id, seen] : convergence.observed().objects) {
      if (seen.standing == Sighting::Standing::current) ours.push_back(seen.object);
    }
    MissingRights unreadable;
    for (const auto& object : convergence.inDoubt()) {
      std::optional<Json> found;
      unreadable.attempt([&] { found = site.client.getLike(object); });
      const auto stamp = found ? readStamp(*found) : std::nullopt;
      if (found && stamp && stamp->run == stamp_.run && stamp->asksTheSameAs(stamp_))
        ours.push_back(std::move(*found));
    }
    tearDown(std::move(ours), site, gang.display(), "rolled back");
  } catch (const Error& error) {
    site.reporter.warn(
        gang_->workload().origin().warning(fmt::format("part of it may be left, which submitting it again "
                                                       "finishes and `gangline delete {} -n {}` clears: {}",
                                                       gang.display(), gang.namespaceName, error.what())));
  }
}

}  // namespace gangline
