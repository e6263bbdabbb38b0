#include "submit/gang_submission.hpp"

#include <fmt/core.h>

#include "pipeline/identity.hpp"
#include "reconcile/marks.hpp"
#include "submit/probe.hpp"
#include "submit/teardown.hpp"

namespace gangline {
namespace {

bool isCurrent(const Observed& observed, const ObjectId& id) {
  const auto seen = observed.objects.find(id);
  return seen != observed.objects.end() && seen->second.standing == Sighting::Standing::current;
}

/// A read that fails is no reason to leave what is known to be there.
Findings lookAgain(const InputGang& gang, const Client& client) {
  try {
    MissingRights unreadable;
    return lookFor(gang, client, unreadable);
  } catch (const ApiError&) {
    return {.namesakes = {}, .added = {}, .isComplete = false};
  }
}

}  // namespace

GangSubmission::GangSubmission(const InputGang& gang, const Checks& checks, bool skipChecks)
    : gang_(&gang), checks_(&checks), stamp_(stampFor(gang.request.intake, checks.cluster.config)) {
  const ClusterContext& cluster = checks.cluster;
  if (const Scheduler* scheduler = gang.request.intake.scheduler) {
    context_.groupVersion = chooseGroupVersion(*scheduler, cluster.client);
  }
  context_.userGroup = checks.userGroupOf(gang);
  precedent_ =
      judgePrecedent(lookFor(gang, cluster.client, checks.rights), stamp_, gang.draft.gang, cluster.kinds());
  stamp_.run = precedent_.run.empty() ? cluster.config.settings.runId : precedent_.run;
  if (stamp_.run.empty()) stamp_.run = newRunId();
  context_.runId = stamp_.run;

  // A closed queue or a full quota is no reason to fail over what is there already.
  const bool isNew = precedent_.run.empty();
  if (!isNew || skipChecks) replan();
  if (!isNew && !gang.isForPool) accountForLostPods();
  if (!skipChecks && (isNew || hasCreationsLeft())) check();
  warnings_.insert(warnings_.begin(), plan_.warnings.begin(), plan_.warnings.end());
  warnOfStrays();
}

void GangSubmission::replan() {
  PlanRequest request = gang_->request;
  request.context = context_;
  plan_ = plan(std::move(request), checks_->cluster.config);
  wanted_ = partsOf(plan_, gang_->workload(), stamp_);
  dropNeedlessNamespaces(wanted_, checks_->cluster.client);
  // Finished work is not run again, and its group does not take the queue's room again.
  std::erase_if(wanted_, [&](const DesiredObject& part) {
    if (gang_->isForPool && part.stage >= Stage::workload) return true;
    return (precedent_.hasEnded || precedent_.isPooled ||
            (precedent_.isLaunched && isWorkloadStage(part.stage))) &&
           !isCurrent(precedent_.observed, part.id);
  });
}

void GangSubmission::check() {
  Remarks remarks;
  context_.sizes = measureRoles(*gang_, *checks_, remarks);
  replan();
  for (const auto& step : checks_->cluster.config.steps) checks_->byPlugin(step, plan_, remarks);
  const Scheduler* scheduler = gang_->request.intake.scheduler;
  if (scheduler != nullptr) checks_->byPlugin(scheduler->step, plan_, remarks);
  checks_->ofQuotas(plan_, scheduler != nullptr && scheduler->traits.usesPlaceholders, remarks);
  plan_.guarantee = remarks.settle(plan_.guarantee);
  for (const auto& warning : remarks.warnings) warnings_.push_back(gang_->origin().warning(warning));
}

bool GangSubmission::hasCreationsLeft() const {
  return std::ranges::any_of(
      wanted_, [&](const DesiredObject& part) { return !isCurrent(precedent_.observed, part.id); });
}

void GangSubmission::accountForLostPods() {
  const Gang& gang = plan_.gang;
  if (precedent_.isPooled) {
    warnings_.push_back(
        gang_->origin().warning("its pods are left to `gangline run`, which has taken it over"));
    return;
  }
  const int present = precedent_.present.value_or(gang.replicas());
  if (!gang.separatePods || !precedent_.isLaunched || precedent_.hasEnded || present >= gang.replicas()) {
    return;
  }
  const auto message = fmt::format(
      "has only {} of its {} pods, and those that are missing may have run already; to start over, first "
      "`{}`",
      present, gang.replicas(), deleteCommandFor(gang));
  if (present < gang.members()) throw Error({message}, Error::Cause::cluster);
  warnings_.push_back(gang_->origin().warning(message));
}

void GangSubmission::warnOfStrays() {
  const Origin origin = gang_->origin();
  for (const auto& part : wanted_) {
    if (part.id.namespaceName == plan_.gang.namespaceName) continue;
    warnings_.push_back(origin.warning(fmt::format(
        "{} is outside the gang's namespace, so it will not be deleted with the gang", part.id.display())));
  }
}

Submitted GangSubmission::run() {
  const ClusterContext& cluster = checks_->cluster;
  const std::string name = workloadOf(plan_.gang).display();
  for (const auto& part : wanted_) {
    if (!isCurrent(precedent_.observed, part.id)) continue;
    cluster.reporter.change({Change::Verb::unchanged, precedent_.observed.objects.at(part.id).object, name});
  }
  const bool wasWhole = !hasCreationsLeft();
  Applier applier(cluster, precedent_.observed, name, "left by an earlier attempt");
  applier.spareChanged();  // That attempt may be alive, and have given it an owner since.
  try {
    applier.reach(wanted_);
  } catch (...) {
    if (const std::string why = cluster.isDry() ? "" : rollBack(applier); !why.empty()) {
      isLeft_ = true;
      cluster.reporter.warn(gang_->origin().warning(
          fmt::format("part of it may be left, which submitting it again finishes and `{}` clears: {}",
                      deleteCommandFor(plan_.gang), why)));
    }
    throw;
  }
  using Outcome = Submitted::Outcome;
  if (precedent_.hasEnded) return {Outcome::ended, std::move(plan_)};
  if (precedent_.run.empty()) return {Outcome::created, std::move(plan_)};
  return {wasWhole && !applier.hasChangedAnything() ? Outcome::unchanged : Outcome::resumed,
          std::move(plan_)};
}

std::string GangSubmission::rollBack(const Applier& applier) const {
  if (precedent_.hasStarted) return "it may be running";
  const ClusterContext cluster = checks_->cluster.unstoppable();
  std::map<ObjectId, Json> ours;
  for (const auto& [id, seen] : applier.observed().objects) {
    if (seen.standing == Sighting::Standing::current) ours[id] = seen.object;
  }
  if (ours.empty() && applier.inDoubt().empty()) return "";
  bool isUnsure = false;
  try {
    const Findings findings = lookAgain(*gang_, cluster.client);
    for (const auto* objects : {&findings.namesakes, &findings.added}) {
      for (const auto& object : *objects) {
        const auto stamp = readStamp(object);
        if (!stamp || !stamp->isSameRunAs(stamp_) || isTerminating(object)) continue;
        const ObjectId id = ObjectId::of(object);
        if (!isFromAttempt(object, cluster.attempt) && !isCurrent(precedent_.observed, id)) {
          return "another submit is at work on it";
        }
        ours[id] = object;
      }
    }
    isUnsure = !findings.isComplete && !applier.inDoubt().empty();
    if (isUnsure && std::ranges::any_of(applier.inDoubt(), isWorkloadStage, &DesiredObject::stage)) {
      return "gangline cannot see whether it was created";
    }
    std::vector<Json> objects;
    objects.reserve(ours.size());
    for (auto& [id, object] : ours) objects.push_back(std::move(object));
    tearDown(std::move(objects), cluster, workloadOf(plan_.gang).display(), "rolled back");
  } catch (const Error& error) {
    return error.what();
  }
  return applier.hasUnanswered() || isUnsure ? "a create that got no clear answer may have taken effect" : "";
}

}  // namespace gangline
