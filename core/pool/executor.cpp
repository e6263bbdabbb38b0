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

bool Executor::knows(const Json& record) const {
  const std::scoped_lock lock(mutex_);
  return resourceVersionOf(record) == resourceVersionOf(record_);
}

Answer Executor::takeRecord(std::optional<Json> record) {
  isRecordGone_ = !record || uidOf(*record) != uidOf(owner_) || isTerminating(*record);
  if (!record || isRecordGone_) return {Answer::Verdict::failed};
  Answer answer{.stored = readPoolRecord(*record)};
  static_cast<void>(planner_.bounds().with(answer.stored.sizes));  // It throws if a size is not valid.
  const std::scoped_lock lock(mutex_);
  record_ = std::move(*record);
  return answer;
}

Answer Executor::operator()(const action::ReadRecord& /*read*/) {
  return takeRecord(cluster_.client.getLike(owner_));
}

Answer Executor::operator()(const action::SaveRecord& save) {
  Json patch = patchForRecord(save.changes);
  recordBounds(patch, planner_.bounds());
  const auto attemptOf = [](const PoolRecord& stored) { return stored.status ? stored.status->attempt : 0; };
  return takeRecord(cluster_.client.update(record_, [&](const Json& latest) {
    return attemptOf(readPoolRecord(latest)) > attemptOf(save.changes) ? Json() : patch;
  }));
}

void Executor::measure(const WorkerSizes& sizes) {
  if (!measuresPods_ || measured_ == sizes) return;
  InputGang sample = planner_.sampleOf(sizes);
  MissingRights rights;
  Preflight preflight(cluster_.config, {});
  try {
    planner_.useSizes(sizes,
                      sizesOf(preflight.probe(sample, cluster_.client, rights), sample.workload().origin()));
  } catch (const ApiError& error) {
    if (error.reason() == ApiError::Reason::noAnswer) throw;
    planner_.useSizes(sizes, {});  // Pods that run need their group, even if new ones would be refused.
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

Answer Executor::operator()(const action::SyncGroup& sync) {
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

Answer Executor::answerAbout(const std::string& pod, const ObservedGang& observed) const {
  const auto found = observed.objects.find(podId(pod));
  return {.pod = found != observed.objects.end() ? readPodState(found->second, uidOf(owner_)) : std::nullopt};
}

Answer Executor::operator()(const action::LookUp& lookUp) const {
  return {.pod = readPodState(cluster_.client.get(podId(lookUp.pod)).value_or(Json()), uidOf(owner_))};
}

/// Deletes a pod together with what its scheduler keeps for its group.
void Executor::deletePod(Json pod, const std::string& note) const {
  ObservedGang observed{planner_.key()};
  observed.add(std::move(pod));
  Applier applier(cluster_, {note});
  reconcile({GangSpec::Phase::deleted}, observed, applier);
}

Answer Executor::operator()(const action::Remove& remove) const {
  const ObjectId id = podId(remove.pod.name);
  if (remove.endsItsGroup) {
    if (auto pod = cluster_.client.get(id); pod && uidOf(*pod) == remove.pod.uid)
      deletePod(std::move(*pod), "its group is over");
    return (*this)(action::LookUp{id.name});
  }
  // The group goes on, so the scheduler keeps its finalizers and its objects.
  ObservedGang observed{planner_.key()};
  observed.add({{"apiVersion", "v1"},
                {"kind", "Pod"},
                {"metadata", {{"name", id.name}, {"namespace", id.namespaceName}, {"uid", remove.pod.uid}}}});
  DesiredGang wanted;
  markObsolete(observed.objects.at(id), wanted);
  Applier(cluster_, {}).apply(std::move(wanted), observed);
  return answerAbout(id.name, observed);
}

Answer Executor::operator()(const action::Create& create) const {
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
    if (!observed.objects.contains(id))
      throw;  // Otherwise the pod exists, whatever became of the other objects.
  }
  if (Answer answer = answerAbout(id.name, observed); answer.pod) return answer;
  deletePod(observed.objects.at(id), "it would not be known again");
  throw Error({"a step or a webhook changes the labels, the owner or the hostname by which gangline knows " +
               id.display() + "; exempt these pods from it"},
              Error::Cause::cluster);
}

}  // namespace gangline
