#include "submit/gang_submission.hpp"

#include <ranges>

#include <fmt/core.h>

#include "pipeline/identity.hpp"
#include "reconcile/application_record.hpp"
#include "reconcile/marks.hpp"
#include "submit/feature_gates.hpp"

namespace gangline {
namespace {

/// Adds the groups that the gang has under other schedulers. Those that RBAC hides are not the user's.
void observeOtherGroups(ObservedGang& gang, const std::set<ObjectId>& knownKinds,
                        const ClusterContext& cluster) {
  ObserveOptions options{.kinds = {}};
  for (const auto& marks : cluster.config.marks) {
    for (ObjectId kind : marks.addedKinds) {
      kind.namespaceName = gang.key.workload.namespaceName;
      if (!knownKinds.contains(kind)) options.kinds.insert(std::move(kind));
    }
  }
  gang.objects.merge(
      observe(ApiReader(cluster.client, &MissingRights::ignored()), gang.key, options).objects);
}

}  // namespace

std::vector<DesiredObject> submittedObjects(const Plan& plan, const Workload& workload, const Stamp& stamp,
                                            const std::optional<SuspensionNote>& suspension,
                                            const PlannerConfig& config) {
  std::vector<DesiredObject> objects = plannedObjects(plan, stamp);
  for (DesiredObject& planned : objects) {
    if (!suspension || planned.stage != Stage::workload) continue;
    const Suspension means(planned.object, plan.scheduler, config);
    planned.object = means.plannedAsSuspended(std::move(planned.object), *suspension);
  }
  if (workload.createsPods) {
    objects.insert(objects.begin(),
                   stampedObject(makeApplicationRecord(plan, workload), Stage::record, stamp));
  }
  return objects;
}

std::optional<SuspensionNote> initialSuspensionOf(const InputGang& gang, const Kinds& kinds) {
  if (!asksForSuspension(gang.workload().objects.front().value, kinds).value_or(false)) return std::nullopt;
  return SuspensionNote{.isByManifest = true};
}

GangSubmission::GangSubmission(const InputGang& gang, const SubmitContext& context)
    : gang_(&gang), context_(&context), stamp_(stampFor(gang.request.intake, context.cluster.config)) {
  const ClusterContext& cluster = context.cluster;
  Preflight preflight(cluster.config, context.informant);
  planContext_ = preflight.contextFor(gang, cluster.client);
  observeRun();
  if (state_.isTakenOver) {
    prepareUpdate(preflight, update_.emplace(gang, observed_, state_, cluster));
  } else {
    prepareCreation(preflight);
  }

  warnings_.insert(warnings_.begin(), plan_.warnings.begin(), plan_.warnings.end());
  for (const auto& warning : preflight.finish(plan_.guarantee)) {
    warnings_.push_back(gang.origin().warning(warning));
  }
  for (const auto& planned : objects_) {
    if (planned.id.namespaceName == plan_.gang.namespaceName) continue;
    warnings_.push_back(gang.origin().warning(
        planned.id.display() + " is outside the gang's namespace, so it will not be deleted with the gang"));
  }
}

ObservedGang GangSubmission::observeNow(const Client& client, MissingRights& rights) const {
  const Plan& draft = gang_->draft;
  // A controller's pods may have the same label as loose pods.
  ObserveOptions options{.kinds = kindsAddedBy(draft), .filter = [](const Json& member) {
                           return !isPod(member) || !hasController(member) || legibleRecordOf(member);
                         }};
  const bool mayUpdate = context_->ifDifferent != IfDifferent::fail;
  if (draft.gang.separatePods && (mayUpdate || !draft.workload.empty())) options.kinds.insert(podKind());
  if (gang_->workload().createsPods) {
    options.owners.push_back(applicationRecordId(draft.gang.namespaceName, draft.gang.name));
  } else {
    std::ranges::transform(draft.workload, std::back_inserter(options.owners), ObjectId::of);
  }
  return observe(ApiReader(client, &rights), {workloadOf(draft.gang)}, options);
}

/// Finds the run that is on the cluster, or else starts one.
void GangSubmission::observeRun() {
  const ClusterContext& cluster = context_->cluster;
  observed_ = observeNow(cluster.client, context_->rights);
  // A record that says "launched" may have come to say so after its pods were listed.
  if (std::ranges::any_of(observed_.objects | std::views::values, isLaunchedRecord) &&
      observed_.pods().size() < gang_->draft.workload.size()) {
    observed_ = observeNow(cluster.client, context_->rights);
  }
  // What a pool has made of an unchanged manifest is left to the pool.
  const bool isLeftToPool =
      std::ranges::any_of(observed_.objects | std::views::values, [&](const Json& object) {
        const auto stamp = isPooledRecord(object) ? readStamp(object) : std::nullopt;
        return stamp && stamp->asksTheSameAs(stamp_);
      });
  const IfDifferent ifDifferent = isLeftToPool ? IfDifferent::fail : context_->ifDifferent;
  if (ifDifferent != IfDifferent::fail) observeOtherGroups(observed_, kindsAddedBy(gang_->draft), cluster);
  state_ = runStateOf(observed_, stamp_, gang_->draft.gang, cluster.kinds(), ifDifferent);
  std::erase_if(observed_.objects, [&](const auto& entry) { return !state_.objects.contains(entry.first); });

  startRun(state_.run.empty() ? cluster.config.settings.runId : state_.run);
  if (!state_.group.empty()) planContext_.group = state_.group;
}

/// Without an id, the run gets a random one.
void GangSubmission::startRun(const std::string& runId) {
  stamp_.run = planContext_.runId = runId.empty() ? newRunId() : runId;
  // A workload that RBAC hides may be using the name that `render` gives.
  planContext_.group = observed_.hiddenKinds.empty() ? context_->groupNames.nameFor(*gang_) : "";
}

void GangSubmission::prepareCreation(Preflight& preflight) {
  const bool isNew = state_.run.empty();
  const auto suspension = initialSuspensionOf(*gang_, context_->cluster.kinds());
  if (!isNew || context_->options.skipChecks) planCreation(suspension);
  if (!isNew && !gang_->isForPool) checkForLostPods();
  // A closed queue or a full quota is no reason to fail over a gang that is whole already.
  if (context_->options.skipChecks || (!isNew && !hasCreationsLeft())) return;
  measure(preflight);
  planCreation(suspension);
  checkCluster(preflight);
}

void GangSubmission::prepareUpdate(Preflight& preflight, GangUpdate& update) {
  if (!update.keepsGroup()) startRun("");
  if (!context_->options.skipChecks) measure(preflight);
  std::vector<DesiredObject> objects = replan(update.suspension());
  const std::string obstacle = update.check(plan_, std::move(objects), observed_);
  const bool hasChanges = update.hasChanges() || !obstacle.empty();
  if (obstacle.empty()) {
    for (const auto& warning : update.warnings()) warnings_.push_back(gang_->origin().warning(warning));
    if (!hasChanges && !state_.hasEnded) checkForLostPods();
  } else if (context_->ifDifferent == IfDifferent::replace) {
    prepareReplacement(update.finalSuspension());
  } else {
    throw ClusterError(obstacle + "; --force deletes the gang with its pods, and creates it anew");
  }
  if (hasChanges && !context_->options.skipChecks) checkCluster(preflight);
}

void GangSubmission::prepareReplacement(const std::optional<SuspensionNote>& suspension) {
  update_.reset();
  replaced_ = std::exchange(observed_, {observed_.key});
  state_ = {};
  startRun("");
  planCreation(suspension);
  // The deletion cannot be undone, so the cluster must be known to accept what comes after it.
  if (!plan_.workload.empty()) checkCreation(plan_.workload.front(), context_->cluster.client);
}

std::vector<DesiredObject> GangSubmission::replan(const std::optional<SuspensionNote>& suspension) {
  const ClusterContext& cluster = context_->cluster;
  PlanRequest request = gang_->request;
  request.context = planContext_;
  if (suspension) request.intake.workload.gang.suspended = true;
  plan_ = plan(std::move(request), cluster.config);
  auto objects = submittedObjects(plan_, gang_->workload(), stamp_, suspension, cluster.config);
  if (gang_->isForPool) {
    std::erase_if(objects, [](const DesiredObject& one) { return one.stage >= Stage::workload; });
  }
  dropNeedlessNamespaces(objects, cluster.client);
  return objects;
}

void GangSubmission::planCreation(const std::optional<SuspensionNote>& suspension) {
  objects_ =
      desired({.objects = replan(suspension), .run = state_}, observed_, context_->cluster.config).objects;
}

void GangSubmission::measure(Preflight& preflight) {
  planContext_.sizes = sizesOf(preflight.probe(*gang_, context_->cluster.client, context_->rights),
                               gang_->workload().origin());
}

void GangSubmission::checkCluster(Preflight& preflight) {
  const Client& client = context_->cluster.client;
  const Scheduler* scheduler = gang_->request.intake.scheduler;
  preflight.offerDryRun(plan_, client, context_->rights);
  context_->rights.attempt([&] { tryGroups(plan_, scheduler, client); });
  preflight.findClaims(plan_.gang);
  preflight.inspect(plan_, scheduler);
  preflight.checkQuotas(plan_, scheduler, ApiReader(client, &context_->rights), update_ || replaced_);
  // Pods that are no gang start one by one, and a pool may shrink.
  if (!context_->options.expectNodes && !gang_->isForPool &&
      plan_.guarantee.level != Guarantee::Level::none) {
    context_->nodeCheck.check(plan_.gang);
  }
}

bool GangSubmission::hasCreationsLeft() const {
  return std::ranges::any_of(objects_, [&](const DesiredObject& planned) { return !state_.has(planned.id); });
}

void GangSubmission::checkForLostPods() {
  const Gang& gang = plan_.gang;
  if (state_.isPooled) {
    warnings_.push_back(
        gang_->origin().warning("its pods are left to `gangline run`, which has taken it over"));
    return;
  }
  const int present = state_.present.value_or(gang.replicas());
  if (!gang.separatePods || !state_.isLaunched || state_.hasEnded || present >= gang.replicas()) return;
  const auto message = fmt::format(
      "has only {} of its {} pods, and those that are missing may have run already; to start over, first "
      "`{}`",
      present, gang.replicas(), deleteCommandFor(gang));
  if (present < gang.members()) throw ClusterError(message);
  warnings_.push_back(gang_->origin().warning(message));
}

Submitted GangSubmission::run() {
  const Submitted::Outcome outcome = update_ ? update(*update_) : create();
  observed_ = {};
  return {outcome, std::move(plan_)};
}

Submitted::Outcome GangSubmission::create() {
  const ClusterContext& cluster = context_->cluster;
  for (const auto& planned : objects_) {
    if (!state_.has(planned.id)) continue;
    cluster.reporter.change(
        {Change::Verb::unchanged, observed_.objects.at(planned.id), observed_.key.workload.display()});
  }
  Applier applier(cluster, {.note = "left by an earlier attempt"});
  if (replaced_) deleteReplaced(*replaced_, applier);
  try {
    reconcile({.objects = std::move(objects_), .run = state_}, observed_, applier);
  } catch (...) {
    if (const std::string why = cluster.isDry() ? "" : rollBack(applier.outcome()); !why.empty()) {
      isLeft_ = true;
      cluster.reporter.warn(gang_->origin().warning(
          fmt::format("part of it may be left, which submitting it again finishes and `{}` clears: {}",
                      deleteCommandFor(plan_.gang), why)));
    }
    if (replaced_ && !cluster.isDry()) {
      cluster.reporter.warn(
          gang_->origin().warning("the gang that it replaces has been deleted; apply it again"));
    }
    throw;
  }
  using enum Submitted::Outcome;
  if (replaced_) return replaced;
  if (state_.hasEnded) return ended;
  if (state_.run.empty()) return created;
  return applier.outcome().hasChanged ? resumed : unchanged;
}

void GangSubmission::deleteReplaced(ObservedGang& old, Applier& applier) {
  applier.setNote("replaced");
  reconcile({GangSpec::Phase::deleted}, old, applier);
  // The new gang waits for those of its names that are still taken.
  observed_.objects = std::move(old.objects);
}

Submitted::Outcome GangSubmission::update(GangUpdate& update) {
  const ClusterContext& cluster = context_->cluster;
  const auto warnOfRest = [&](const std::string& why) {
    cluster.reporter.warn(
        gang_->origin().warning("part of the change has been made, and applying it again finishes it" + why));
  };
  Applier applier(cluster, {});
  try {
    update.run(plan_, observed_, applier);
  } catch (...) {
    if (const std::string why = cluster.isDry() ? "" : rollBackUpdate(applier); !why.empty()) {
      warnOfRest(": " + why);
    }
    throw;
  }
  try {
    update.finish(plan_, observed_, applier);
  } catch (...) {
    if (!cluster.isDry()) warnOfRest("");
    throw;
  }
  plan_.gang.suspended = update.finalSuspension().has_value();
  using enum Submitted::Outcome;
  if (update.hasEnded()) return ended;
  return applier.outcome().hasChanged || update.switchesSuspension() ? configured : unchanged;
}

std::string GangSubmission::rollBack(const Applier::Outcome& outcome) {
  if (state_.hasStarted) return "it may be running";
  const auto isOfThisRun = [&](const Json& object) {
    const auto stamp = readStamp(object);
    return stamp && stamp->isSameRunAs(stamp_) && !isTerminating(object);
  };
  std::erase_if(observed_.objects, [&](const auto& entry) { return !isOfThisRun(entry.second); });
  if (observed_.objects.empty() && outcome.inDoubt.empty()) return "";

  const ClusterContext cluster = context_->cluster.unstoppable();
  ObservedGang now;
  bool isComplete = true;
  try {
    now = observeNow(cluster.client, MissingRights::ignored());
    isComplete = now.hiddenKinds.empty();
  } catch (const Error&) {
    isComplete = false;  // A read that fails is no reason to leave what is known to be there.
  }
  for (auto& [id, object] : now.objects) {
    if (!isOfThisRun(object)) continue;
    if (!isFromAttempt(object, cluster.attempt) && !state_.has(id)) return "another submit is at work on it";
    observed_.add(std::move(object));
  }
  const bool isUnsure = !isComplete && !outcome.inDoubt.empty();
  if (isUnsure && std::ranges::any_of(outcome.inDoubt, isWorkloadStage)) {
    return "gangline cannot see whether it was created";
  }
  try {
    Applier applier(cluster, {.note = "rolled back"});
    reconcile({GangSpec::Phase::deleted}, observed_, applier);
  } catch (const Error& error) {
    return error.what();
  }
  return outcome.hasUnanswered || isUnsure ? "a create that got no clear answer may have taken effect" : "";
}

std::string GangSubmission::rollBackUpdate(Applier& applier) try {
  const ClusterContext cluster = context_->cluster.unstoppable();
  applier.revertUpdates();
  ObservedGang now = observeNow(cluster.client, MissingRights::ignored());
  std::set<ObjectId> created;
  for (const auto& [id, object] : now.objects) {
    if (isFromAttempt(object, cluster.attempt)) created.insert(id);
  }
  Applier remover(cluster, {.note = "rolled back"});
  deleteSome(created, {state_.scheduler, state_.group}, now, remover);
  return applier.outcome().hasUnanswered ? "a create that got no clear answer may have taken effect" : "";
} catch (const Error& error) {
  return error.what();
}

}  // namespace gangline
