#include "submit/gang_submission.hpp"

#include <ranges>

#include <fmt/core.h>

#include "pipeline/identity.hpp"
#include "reconcile/application_record.hpp"
#include "reconcile/marks.hpp"

namespace gangline {

std::vector<DesiredObject> submittedObjects(const Plan& plan, const Workload& workload, const Stamp& stamp) {
  std::vector<DesiredObject> objects = plannedObjects(plan, stamp);
  if (workload.createsPods) {
    objects.insert(objects.begin(),
                   stampedObject(makeApplicationRecord(plan, workload), Stage::record, stamp));
  }
  return objects;
}

GangSubmission::GangSubmission(const InputGang& gang, const SubmitContext& context)
    : gang_(&gang), context_(&context), stamp_(stampFor(gang.request.intake, context.cluster.config)) {
  const ClusterContext& cluster = context.cluster;
  Preflight preflight(cluster.config, context.informant);
  PlanContext planContext = preflight.contextFor(gang, cluster.client);

  observed_ = observeNow(cluster.client, context.rights);
  // A record that says "launched" may have come to say so after its pods were listed.
  if (std::ranges::any_of(observed_.objects | std::views::values, isLaunchedRecord) &&
      observed_.pods().size() < gang.draft.workload.size()) {
    observed_ = observeNow(cluster.client, context.rights);
  }
  state_ = runStateOf(observed_, stamp_, gang.draft.gang, cluster.kinds());
  std::erase_if(observed_.objects, [&](const auto& entry) { return !state_.objects.contains(entry.first); });
  const bool isNew = state_.run.empty();
  stamp_.run = isNew ? cluster.config.settings.runId : state_.run;
  if (stamp_.run.empty()) stamp_.run = newRunId();
  planContext.runId = stamp_.run;

  if (!isNew || context.skipChecks) replan(planContext);
  if (!isNew && !gang.isForPool) checkForLostPods();
  // A closed queue or a full quota is no reason to fail over a gang that is whole already.
  if (!context.skipChecks && (isNew || hasCreationsLeft())) {
    planContext.sizes =
        sizesOf(preflight.probe(gang, cluster.client, context.rights), gang.workload().origin());
    replan(planContext);
    preflight.offerDryRun(plan_, cluster.client, context.rights);
    preflight.inspect(plan_, gang.request.intake.scheduler);
    preflight.checkQuotas(plan_, gang.request.intake.scheduler, ApiReader(cluster.client, &context.rights));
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
  if (draft.gang.separatePods && !draft.workload.empty()) options.kinds.insert(podKind());
  if (gang_->workload().createsPods) {
    options.owners.push_back(applicationRecordId(draft.gang.namespaceName, draft.gang.name));
  } else {
    std::ranges::transform(draft.workload, std::back_inserter(options.owners), ObjectId::of);
  }
  return observe(ApiReader(client, &rights), {workloadOf(draft.gang)}, options);
}

void GangSubmission::replan(const PlanContext& context) {
  PlanRequest request = gang_->request;
  request.context = context;
  plan_ = plan(std::move(request), context_->cluster.config);
  GangSpec spec{.objects = submittedObjects(plan_, gang_->workload(), stamp_), .run = state_};
  if (gang_->isForPool) {
    std::erase_if(spec.objects, [](const DesiredObject& one) { return one.stage >= Stage::workload; });
  }
  dropNeedlessNamespaces(spec.objects, context_->cluster.client);
  objects_ = desired(std::move(spec), observed_, context_->cluster.config).objects;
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
  if (present < gang.members()) throw Error({message}, Error::Cause::cluster);
  warnings_.push_back(gang_->origin().warning(message));
}

Submitted GangSubmission::run() {
  const ClusterContext& cluster = context_->cluster;
  for (const auto& planned : objects_) {
    if (!state_.has(planned.id)) continue;
    cluster.reporter.change(
        {Change::Verb::unchanged, observed_.objects.at(planned.id), observed_.key.workload.display()});
  }
  Applier applier(cluster, {.note = "left by an earlier attempt"});
  try {
    reconcile({.objects = std::move(objects_), .run = state_}, observed_, applier);
  } catch (...) {
    if (const std::string why = cluster.isDry() ? "" : rollBack(applier.outcome()); !why.empty()) {
      isLeft_ = true;
      cluster.reporter.warn(gang_->origin().warning(
          fmt::format("part of it may be left, which submitting it again finishes and `{}` clears: {}",
                      deleteCommandFor(plan_.gang), why)));
    }
    throw;
  }
  observed_ = {};
  using enum Submitted::Outcome;
  if (state_.hasEnded) return {ended, std::move(plan_)};
  if (state_.run.empty()) return {created, std::move(plan_)};
  return {applier.outcome().hasChanged ? resumed : unchanged, std::move(plan_)};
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
    MissingRights ignored;
    now = observeNow(cluster.client, ignored);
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

}  // namespace gangline
