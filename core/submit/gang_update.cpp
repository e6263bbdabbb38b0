#include "submit/gang_update.hpp"

#include <ranges>

#include <fmt/core.h>

#include "kinds/application_steps.hpp"
#include "pipeline/identity.hpp"
#include "reconcile/application_record.hpp"
#include "reconcile/marks.hpp"
#include "reconcile/release.hpp"
#include "submit/gang_suspension.hpp"
#include "submit/group_names.hpp"
#include "submit/wait.hpp"
#include "system/parallel.hpp"

namespace gangline {
namespace {

using namespace std::chrono_literals;

void copyField(Json& object, const Json& from, const FieldPath& path) {
  if (const Json* value = find(from, path)) assign(object, path, *value);
}

/// As in a pool, a running pod keeps the parallelism that it started with.
void keepParallelism(Json& pod, const Json& stored) {
  for (const char* list : {"initContainers", "containers"}) {
    for (const Json& container : listAt(stored, {"spec", list})) {
      const FieldPath variable = {"spec", list, FieldPath::where("name", textAt(container, {"name"})), "env",
                                  FieldPath::where("name", "GANGLINE_PARALLELISM")};
      if (find(pod, variable) != nullptr) copyField(pod, stored, variable);
    }
  }
}

/// The API server gives a Job without labels those of its pods, but only while it has none at all.
void keepInheritedLabelsOf(Json& job, const Json& stored) {
  for (const auto& [key, value] : membersAt(job, {"spec", "template", "metadata", "labels"})) {
    if (find(stored, FieldPath::label(key)) != nullptr && find(job, FieldPath::label(key)) == nullptr) {
      assign(job, FieldPath::label(key), value);
    }
  }
}

/// The names of the pods that were created for the manifest in an Application's record.
std::set<std::string> launchedPodNames(const Json& record, const Kinds& kinds) {
  std::set<std::string> names;
  const Gang gang = kinds.readStored(Json::parse(textAt(record, {"data", "manifest"}), nullptr, false)).gang;
  for (const Role& role : gang.roles) {
    for (int index = 0; index < role.replicas; ++index) names.insert(hostNameOf(gang.name, role.name, index));
  }
  return names;
}

/// A scheduler that reads a group only once sees neither a new queue, nor that pods after a pause are a gang.
bool needsRereading(const Gang& stored, const Gang& planned, const SchedulerTraits& traits) {
  if (stored.roles.empty() || agreedValue(planned, traits.groupFields).empty()) return false;
  return agreedValue(stored, traits.queueFields) != agreedValue(planned, traits.queueFields) ||
         (stored.replicas() == 0 && planned.replicas() > 0 && !stored.suspended);
}

}  // namespace

GangUpdate::GangUpdate(const InputGang& gang, const ObservedGang& observed, RunState state,
                       const ClusterContext& cluster)
    : gang_(&gang), cluster_(&cluster), state_(std::move(state)), resizing_(resizingOf(gang)) {
  keepsGroup_ = state_.scheduler == gang.draft.scheduler;
  if (gang.draft.gang.separatePods) {
    storedPods_ = static_cast<int>(observed.livePods().size());
    return;
  }
  const Json& workload = observed.objects.at(observed.key.workload);
  if (means_.emplace(workload, state_.scheduler, cluster.config).isSuspended(workload)) {
    note_ = readSuspensionNote(workload).value_or(SuspensionNote{.since = cluster.client.now()});
  }
  Gang stored = cluster.kinds().readStored(workload).gang;
  stored.suspended = note_.has_value();
  const Scheduler* scheduler = gang.request.intake.scheduler;
  if (scheduler != nullptr && resizing_.growth != Resizing::Growth::follow &&
      needsRereading(stored, gang.draft.gang, scheduler->traits)) {
    keepsGroup_ = false;
  }
  storedPods_ = note_ ? 0 : stored.replicas();
  const int count = gang.draft.gang.replicas();
  const Json& manifest = gang.workload().objects.front().value;
  changesCount_ = count > 0 && !means_->leavesCountOpen(manifest) &&
                  count != (note_ ? note_->replicas : std::nullopt).value_or(stored.replicas());
  // A manifest that does not speak of suspension ends only one that a manifest began.
  endsSuspended_ = asksForSuspension(manifest, cluster.kinds()).value_or(note_ && !note_->isByManifest);
}

std::optional<SuspensionNote> GangUpdate::finalSuspension() const {
  if (!endsSuspended_) return std::nullopt;
  return note_.value_or(SuspensionNote{.isByManifest = true});
}

std::string GangUpdate::check(const Plan& plan, std::vector<DesiredObject> objects, ObservedGang& observed) {
  objects_ = std::move(objects);
  for (const ObjectId& id : observed.objects | std::views::keys) {
    if (state_.has(id)) superseded_.insert(id);
  }
  for (const DesiredObject& planned : objects_) superseded_.erase(planned.id);
  if (state_.isPooled) return "`gangline run` has taken it over, and `gangline scale` changes its counts";
  if (changesCount_ && !resizing_.whyFixed.empty() && plan.scheduler == state_.scheduler) {
    return resizing_.whyFixed;
  }

  if (state_.hasEnded && startsWorkAgain(plan, observed)) {
    state_.hasEnded = false;
    storedPods_ = 0;
  }
  dropWhatHasRun(observed);
  hasChanges_ = std::ranges::any_of(objects_, [&](const DesiredObject& one) { return !state_.has(one.id); });
  if (std::string refusal = checkObjects(plan, observed); !refusal.empty()) return refusal;
  if (note_ && !note_->isByManifest && endsSuspended_) {
    warnings_.emplace_back("stays suspended until `gangline resume`");
  }
  return whyNotInPlace(plan, observed);
}

/// The workload, a pod or the record was not made from this manifest and these settings.
bool GangUpdate::isEdited(const ObservedGang& observed) const {
  return std::ranges::any_of(objects_, [&](const DesiredObject& planned) {
    if (!state_.has(planned.id) || planned.stage == Stage::before || planned.stage == Stage::after) {
      return false;
    }
    return !isFromSameInput(observed.objects.at(planned.id), planned.object);
  });
}

bool GangUpdate::startsWorkAgain(const Plan& plan, const ObservedGang& observed) const {
  const auto planned = std::ranges::find(objects_, observed.key.workload, &DesiredObject::id);
  const Kind* kind = planned != objects_.end() ? cluster_->kinds().kindOf(planned->object) : nullptr;
  if (kind == nullptr || kind->runsAgain == nullptr) return false;
  const UpdateCheck check = checkUpdate(observed.objects.at(planned->id), planned->object,
                                        adjustmentFor(*planned, plan), cluster_->client);
  return check.refusal.empty() && kind->runsAgain(check.stored, check.result);
}

/// As in `submit`, a pod that has existed is not created again, and finished work gets no new group.
void GangUpdate::dropWhatHasRun(const ObservedGang& observed) {
  const ObjectId& workload = observed.key.workload;
  const ObjectId record = applicationRecordId(workload.namespaceName, workload.name);
  const bool hasRecord = gang_->workload().createsPods && state_.has(record);
  const auto launched =
      hasRecord ? launchedPodNames(observed.objects.at(record), cluster_->kinds()) : std::set<std::string>();
  const bool mayHaveNewPods = isEdited(observed);
  std::erase_if(objects_, [&](const DesiredObject& planned) {
    if (!isWorkloadStage(planned.stage)) {
      return state_.hasEnded && !(state_.has(planned.id) && planned.id == record);
    }
    if (state_.has(planned.id) || !state_.isLaunched) return false;
    return !mayHaveNewPods || launched.contains(planned.id.name);
  });
}

std::string GangUpdate::checkObjects(const Plan& plan, ObservedGang& observed) {
  const bool mayPodsDiffer = isEdited(observed);
  std::vector<std::optional<UpdateCheck>> checks(objects_.size());
  forEachOnThreads(objects_.size(), parallelRequests, [&](std::size_t i) {
    const DesiredObject& planned = objects_[i];
    if (!state_.has(planned.id) || (isPod(planned.object) && !mayPodsDiffer)) return;
    checks[i] = checkUpdate(observed.objects.at(planned.id), planned.object, adjustmentFor(planned, plan),
                            cluster_->client);
  });
  for (std::size_t i = 0; i < checks.size(); ++i) {
    auto& check = checks[i];
    if (!check) continue;
    if (!check->refusal.empty()) return check->refusal;
    hasChanges_ = hasChanges_ || check->isVisible;
    objects_[i].edit = std::move(check->edit);
    observed.add(std::move(check->stored));
  }
  return "";
}

MergeAdjustment GangUpdate::adjustmentFor(const DesiredObject& planned, const Plan& plan) const {
  if (planned.stage == Stage::record) {
    return [](Json& record, const Json& stored) { copyField(record, stored, {"data", "state"}); };
  }
  if (!isWorkloadStage(planned.stage)) return {};
  if (gang_->workload().createsPods) return keepParallelism;
  if (!means_) return {};

  const Suspension means(planned.object, plan.scheduler, cluster_->config);
  const bool inheritsLabels =
      gang_->workload().inheritsPodLabels && membersAt(planned.object, {"metadata", "labels"}).empty();
  return [means, inheritsLabels](Json& workload, const Json& stored) {
    means.keepCount(workload, stored);
    means.keepAdmission(workload, stored);
    if (inheritsLabels) keepInheritedLabelsOf(workload, stored);
  };
}

std::string GangUpdate::whyPodsCannotChange(const Plan& plan, const ObservedGang& observed) const {
  if (isMoving(plan)) return "its pods cannot move to another scheduler or group";
  const auto isPlannedPod = [](const DesiredObject& one) { return isWorkloadStage(one.stage); };
  const auto isNewPod = [&](const DesiredObject& one) { return isPlannedPod(one) && !state_.has(one.id); };
  const auto hasOtherMinimum = [&](const Json* pod) {
    const auto stamp = readStamp(*pod);
    return stamp && stamp->minimum != plan.gang.members();
  };
  const bool isResized = std::ranges::any_of(objects_, isNewPod) ||
                         std::ranges::any_of(observed.pods(), hasOtherMinimum) ||
                         std::ranges::count(superseded_, "Pod", &ObjectId::kind) > 0;
  if (state_.hasEnded) return isResized ? "it has already run" : "";
  if (isResized && resizing_.growth != Resizing::Growth::follow) {
    return plan.scheduler + " cannot resize a group of separate pods";
  }
  const auto pods = std::ranges::count_if(objects_, isPlannedPod);
  if (pods >= plan.gang.members()) return "";
  return fmt::format(
      "it would have only {} of the {} pods that it needs, since those that are missing may have run already",
      pods, plan.gang.members());
}

/// What stands in the way besides the API server.
std::string GangUpdate::whyNotInPlace(const Plan& plan, const ObservedGang& observed) const {
  if (!means_) return isEdited(observed) ? whyPodsCannotChange(plan, observed) : "";
  if (mustStopFirst(plan) && (!means_->hasField() || means_->rules().admission)) {
    return "its pods would have to stop in order to move to another scheduler or group, and cannot";
  }
  return switchesSuspension() && endsSuspended_ ? means_->whyNot() : "";
}

bool GangUpdate::isMoving(const Plan& plan) const {
  return plan.scheduler != state_.scheduler || (plan.gang.userGroup ? "" : plan.gang.group) != state_.group;
}

/// A rollout replaces a few pods at a time, and those would never reach the minimum of their new group.
bool GangUpdate::mustStopFirst(const Plan& plan) const {
  return isMoving(plan) && storedPods_ > 0 && !state_.hasEnded && plan.gang.lifetime != Lifetime::recurring;
}

void GangUpdate::stopPods(ObservedGang& observed, Applier& applier) const {
  if (!means_ || cluster_->isDry()) return;
  // If this process dies now, the note has the next `apply` start the pods again.
  const SuspensionNote note{.isByManifest = true, .since = cluster_->client.now()};
  applier.setNote("stopped, to start again in its new group");
  const auto stop = [&, &means = *means_](Json stored) { return means.suspended(std::move(stored), note); };
  updateStored(observed.objects.at(observed.key.workload), stop, observed, applier);
  const auto isRunning = [&](const Json& pod) { return observed.key.includes(pod) && isLivePod(pod); };
  if (countPodsLeft(observed.key, isRunning, *cluster_, deadlineIn(1min)) > 0) {
    throw ClusterError("its controller has not stopped its pods within a minute");
  }
}

/// Some schedulers evict a running gang that is below its minimum.
bool GangUpdate::mayRaiseMinimum(const Plan& plan) const {
  const auto isGroupToChange = [](const DesiredObject& one) {
    return one.edit && isSchedulersGroup(one.object);
  };
  if (!resizing_.raisesOnceBound || cluster_->isDry() || std::ranges::none_of(objects_, isGroupToChange)) {
    return true;
  }
  if (awaitBinding(plan.gang, *cluster_, deadlineIn(0s)).bound == 0) return true;
  if (awaitBinding(plan.gang, *cluster_, deadlineIn(30s)).isWhole()) return true;
  cluster_->reporter.warn(
      gang_->origin().warning(fmt::format("its minimum stays, since {} would evict it while the new pods "
                                          "have no nodes; apply it again once they have",
                                          plan.scheduler)));
  return false;
}

void GangUpdate::reconcileEditing(const std::function<bool(Stage)>& isDue, ObservedGang& observed,
                                  Applier& applier) {
  GangSpec spec{.objects = objects_};
  for (std::size_t i = 0; i < objects_.size(); ++i) {
    (isDue(objects_[i].stage) ? objects_[i] : spec.objects[i]).edit = nullptr;
  }
  reconcile(std::move(spec), observed, applier);
}

void GangUpdate::run(const Plan& plan, ObservedGang& observed, Applier& applier) {
  const ObjectId& workload = observed.key.workload;
  for (DesiredObject& planned : objects_) {
    if (state_.has(planned.id) && !planned.edit) {
      cluster_->reporter.change(
          {Change::Verb::unchanged, observed.objects.at(planned.id), workload.display()});
    }
    if (planned.id == workload && planned.edit && means_ && mustStopFirst(plan)) {
      planned.edit = [edit = planned.edit, means = *means_](Json stored) {
        return edit(means.resumed(std::move(stored)));
      };
    }
  }
  if (mustStopFirst(plan)) stopPods(observed, applier);
  applier.setNote("");

  // To grow: create, then raise the minimum. To shrink: lower the minimum, then delete.
  // An earlier `apply` may have created the pods, and left the minimum for want of nodes.
  const int least = resizing_.raisesOnceBound ? storedPods_ : storedPods_ + 1;
  const bool isGrowing = !isMoving(plan) && storedPods_ > 0 && plan.gang.replicas() >= least;
  reconcileEditing(
      [&](Stage stage) {
        return isWorkloadStage(stage) ? !plan.gang.separatePods : stage != Stage::record && !isGrowing;
      },
      observed, applier);
  if (isGrowing && mayRaiseMinimum(plan)) {
    reconcileEditing([](Stage stage) { return stage == Stage::before || stage == Stage::after; }, observed,
                     applier);
  }
  // Separate pods and the record come last. Until then they show the next `apply` that a missing pod is new.
  reconcileEditing(isWorkloadStage, observed, applier);
  reconcileEditing([](Stage stage) { return stage == Stage::record; }, observed, applier);
}

void GangUpdate::finish(const Plan& plan, ObservedGang& observed, Applier& applier) const {
  deleteSome(superseded_, {plan.scheduler, plan.gang.group}, observed, applier);
  if (!switchesSuspension()) return;
  if (cluster_->isDry()) {
    const ObjectId& workload = observed.key.workload;
    cluster_->reporter.change({Change::Verb::configured, observed.objects.at(workload), workload.display(),
                               endsSuspended_ ? "suspended" : "resumed"});
  } else if (endsSuspended_) {
    suspendGang(observed, *cluster_, true);
  } else {
    resumeGang(observed, *cluster_);
  }
}

void deleteSome(const std::set<ObjectId>& ids, const Record& staying, ObservedGang& observed,
                Applier& applier) {
  DesiredGang members;
  ObservedGang otherGroups{observed.key};
  for (const ObjectId& id : ids) {
    const auto found = observed.objects.find(id);
    if (found == observed.objects.end()) continue;
    const Record record = legibleRecordOf(found->second).value_or(staying);
    if (record.scheduler == staying.scheduler && record.group == staying.group) {
      markObsolete(found->second, members);
    } else {
      otherGroups.objects.insert(observed.objects.extract(found));
    }
  }
  applier.apply(std::move(members), observed);
  reconcile({GangSpec::Phase::deleted}, otherGroups, applier);
}

}  // namespace gangline
