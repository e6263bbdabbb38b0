#include "pool/executor.hpp"

#include "reconcile/marks.hpp"
#include "reconcile/release.hpp"
#include "submit/preflight.hpp"

namespace gangline {

Executor::Executor(ClusterContext cluster, PoolPlanner& planner, Json record, bool measuresPods)
    : cluster_(std::move(cluster)),
      planner_(planner),
      measuresPods_(measuresPods),
      owner_(identityOf(record)),
      record_(std::move(record)) {
  for (const auto& planned : planner.launchedObjects()) kinds_.insert(planned.id.withoutName());
}

bool Executor::isLatest(const Json& record) const {
  const std::scoped_lock lock(mutex_);
  return resourceVersionOf(record) == resourceVersionOf(record_);
}

ActionResult Executor::setRecord(std::optional<Json> record) {
  isRecordGone_ = !record || uidOf(*record) != uidOf(owner_) || isTerminating(*record);
  if (!record || isRecordGone_) return {ActionResult::Status::failed};
  ActionResult result{.record = readPoolRecord(*record)};
  static_cast<void>(planner_.bounds().with(result.record.sizes));  // It throws if a size is not valid.
  const std::scoped_lock lock(mutex_);
  record_ = std::move(*record);
  return result;
}

ActionResult Executor::operator()(const action::GetRecord& /*get*/) {
  return setRecord(cluster_.client.getLike(owner_));
}

ActionResult Executor::operator()(const action::UpdateRecord& update) {
  Json patch = patchForRecord(update.changes);
  recordBounds(patch, planner_.bounds());
  const auto attemptOf = [](const PoolRecord& stored) { return stored.status ? stored.status->attempt : 0; };
  return setRecord(cluster_.client.update(record_, [&](const Json& latest) {
    return attemptOf(readPoolRecord(latest)) > attemptOf(update.changes) ? Json() : patch;
  }));
}

void Executor::measure(const WorkerSizes& sizes) {
  if (!measuresPods_ || measured_ == sizes) return;
  InputGang sample = planner_.sampleOf(sizes);
  MissingRights rights;
  Preflight preflight(cluster_.config, {});
  try {
    planner_.setMeasuredSizes(
        sizes, sizesOf(preflight.probe(sample, cluster_.client, rights), sample.workload().origin()));
  } catch (const ApiError& error) {
    if (error.reason() == ApiError::Reason::noAnswer) throw;
    planner_.setMeasuredSizes(sizes, {});  // Running pods need their group, even if new pods are refused.
    preflight.warn(std::string("the group is sized from the manifest: ") + error.what());
  }
  for (auto& warning : preflight.finish(sample.draft.guarantee)) {
    cluster_.reporter.warn({.message = std::move(warning), .object = planner_.key().workload.display()});
  }
  measured_ = sizes;
}

bool Executor::isOurs(const Json& member) const {
  if (isPod(member)) return isOwnedBy(member, uidOf(owner_));
  const auto stamp = readStamp(member);
  return stamp && stamp->run == planner_.runId() &&
         (stamp->stage == Stage::before || stamp->stage == Stage::after);
}

ActionResult Executor::operator()(const action::SyncGroup& sync) {
  measure(sync.spec->sizes);
  const GangSpec spec{.objects = planner_.groupObjects(sync.spec),
                      .owner = owner_,
                      .lastStage = sync.isAfterPods ? Stage::after : Stage::before,
                      .isPool = true};
  for (const auto& planned : spec.objects) kinds_.insert(planned.id.withoutName());
  Applier applier(cluster_, {.note = "no longer needed"});
  reconcile(planner_.key(),
            {ApiReader(cluster_.client),
             {.kinds = kinds_, .filter = std::bind_front(&Executor::isOurs, this)},
             [&](const ObservedGang& /*observed*/) -> const GangSpec& { return spec; }},
            applier);
  return {};
}

void Executor::finish(GangSpec::Phase phase, const ClusterContext& cluster) const {
  ObserveOptions options{.kinds = kinds_, .filter = std::bind_front(&Executor::isOurs, this)};
  options.kinds.insert(podKind());
  ObservedGang observed = observe(ApiReader(cluster.client), planner_.key(), options);
  if (!isRecordGone_) observed.add(record_);
  Applier applier(cluster, {});
  reconcile({.phase = phase, .isPool = true}, observed, applier);
}

ObjectId Executor::podId(const std::string& name) const {
  return {"", "Pod", planner_.key().workload.namespaceName, name};
}

ActionResult Executor::resultWith(const Json& pod) const { return {.pod = readPodState(pod, uidOf(owner_))}; }

ActionResult Executor::operator()(const action::GetPod& get) const {
  return resultWith(cluster_.client.get(podId(get.name)).value_or(Json()));
}

/// If `pod` names a group, this also deletes what the scheduler keeps for that group. Returns the pod if it
/// is still terminating, and otherwise null.
Json Executor::deletePod(const Json& pod, const std::string& note) const {
  ObservedGang observed{planner_.key()};
  observed.add(pod);
  DesiredGang wanted = desired({GangSpec::Phase::deleted}, observed, cluster_.config);
  markObsolete(pod, wanted);  // `desired` leaves a pod without gangline's annotations alone.
  Applier(cluster_, {note}).apply(std::move(wanted), observed);
  const auto found = observed.objects.find(ObjectId::of(pod));
  return found != observed.objects.end() ? found->second : Json();
}

ActionResult Executor::operator()(const action::DeletePod& deletion) const {
  const ObjectId id = podId(deletion.pod.name);
  const Json pod = cluster_.client.get(id).value_or(Json());
  if (uidOf(pod) != deletion.pod.uid || !isOurs(pod)) return {};
  if (deletion.endsItsGroup) {
    deletePod(pod, "its group is over");
    return (*this)(action::GetPod{id.name});
  }
  // This stub names no group, so the scheduler keeps its finalizers and its objects.
  Json stub = identityOf(pod);
  assign(stub, {"metadata", "ownerReferences"}, ownersOf(pod));
  return resultWith(deletePod(stub, ""));
}

ActionResult Executor::operator()(const action::CreatePod& create) const {
  const ObjectId id = podId(create.pod.name);
  GangSpec spec{.objects = planner_.podObjects(create.pod, create.spec)};
  std::ranges::find(spec.objects, id, &DesiredObject::id)
      ->object["metadata"]["ownerReferences"]
      .push_back(referenceTo(owner_));
  ObservedGang observed{planner_.key()};
  Applier applier(cluster_, {});
  try {
    reconcile(std::move(spec), observed, applier);
  } catch (const Error&) {
    // Once the pod exists, the create has succeeded, whatever became of the other objects.
    if (!observed.objects.contains(id)) throw;
  }
  if (ActionResult result = resultWith(observed.objects.at(id)); result.pod) return result;
  deletePod(observed.objects.at(id), "it would not be known again");
  throw ClusterError(
      "a step or a webhook changes the labels, the owner or the hostname by which gangline knows " +
      id.display() + "; exempt these pods from it");
}

}  // namespace gangline
