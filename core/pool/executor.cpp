#include "pool/executor.hpp"

#include "kinds/kinds.hpp"
#include "reconcile/marks.hpp"
#include "submit/probe.hpp"
#include "submit/teardown.hpp"

namespace gangline {
namespace {

Json identityOf(const Json& object) {
  Json identity = {{"apiVersion", object.at("apiVersion")}, {"kind", object.at("kind")}};
  for (const char* field : {"name", "namespace", "uid"}) {
    identity["metadata"][field] = textAt(object, {"metadata", field});
  }
  return identity;
}

bool isOwnedByPod(const Json& object) {
  return std::ranges::any_of(ownersOf(object),
                             [](const Json& owner) { return textAt(owner, {"kind"}) == "Pod"; });
}

}  // namespace

Executor::Executor(ClusterContext cluster, PoolPlanner& planner, Json record, bool measuresPods)
    : cluster_(std::move(cluster)),
      planner_(planner),
      measuresPods_(measuresPods),
      owner_(identityOf(record)),
      gang_("Application/" + planner.bounds().application),
      record_(std::move(record)) {}

bool Executor::knows(const Json& record) const {
  const FieldPath version = {"metadata", "resourceVersion"};
  const std::scoped_lock lock(mutex_);
  return textAt(record, version) == textAt(record_, version);
}

Answer Executor::takeRecord(std::optional<Json> record) {
  isRecordGone_ = !record || uidOf(*record) != uidOf(owner_) || isTerminating(*record);
  if (!record || isRecordGone_) return {Answer::Verdict::failed};
  Answer answer{.stored = readPoolRecord(*record)};
  static_cast<void>(planner_.bounds().with(answer.stored.sizes));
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
  MissingRights rights;
  Remarks remarks;
  try {
    planner_.useSizes(sizes, measureRoles(planner_.sampleOf(sizes), {cluster_, rights, {}}, remarks));
  } catch (const ApiError& error) {
    if (error.reason() == ApiError::Reason::noAnswer) throw;
    planner_.useSizes(sizes, {});  // Pods that run need their group, even if new ones would be refused.
    remarks.warnings.push_back(std::string("the group is sized from the manifest: ") + error.what());
  }
  for (auto& warning : remarks.warnings) {
    cluster_.reporter.warn({.message = std::move(warning), .object = gang_});
  }
  measured_ = sizes;
}

std::vector<Json> Executor::addedObjects(const Client& client) const {
  std::vector<Json> objects;
  for (const auto& [kind, query] : kinds_) {
    client.list(query, [&](Json object) {
      const auto stamp = readStamp(object);
      const bool isAdded = stamp && (stamp->stage == Stage::before || stamp->stage == Stage::after);
      if (isAdded && stamp->run == planner_.runId()) objects.push_back(std::move(object));
    });
  }
  return objects;
}

void Executor::noteKinds(const Wanted& parts, const Client& client) {
  for (const auto& part : parts) {
    const Resource resource = client.resourceOf(part.object);
    kinds_.try_emplace({resource.display(), part.id.namespaceName},
                       Query{resource, part.id.namespaceName, selectorOfGang(planner_.bounds().application)});
  }
}

Answer Executor::operator()(const action::SyncGroup& sync) {
  using Standing = Sighting::Standing;
  measure(sync.spec->sizes);
  Wanted wanted = planner_.groupParts(sync.spec);
  dropNeedlessNamespaces(wanted, cluster_.client);
  noteKinds(planner_.launchedParts(), cluster_.client);
  noteKinds(wanted, cluster_.client);

  Observed observed;
  for (auto& object : addedObjects(cluster_.client)) {
    if (isOwnedByPod(object)) continue;  // It is that of a pod that is kept apart.
    const ObjectId id = ObjectId::of(object);
    Standing standing =
        std::ranges::count(wanted, id, &DesiredObject::id) > 0 ? Standing::current : Standing::condemned;
    if (isTerminating(object)) standing = Standing::departing;
    const Stage stage = stageOf(object);
    observed.objects.emplace(id, Sighting{stage, std::move(object), standing});
  }
  std::erase_if(wanted, [&](const DesiredObject& part) {
    return part.stage == Stage::after && !sync.isAfterPods && !observed.objects.contains(part.id);
  });
  wanted.push_back({ObjectId::of(owner_), Stage::record, owner_});
  observed.objects.emplace(wanted.back().id, Sighting{Stage::record, owner_});
  Applier(cluster_, std::move(observed), gang_, "no longer needed").reach(wanted);
  return {};
}

Json Executor::podStub(const std::string& name) const {
  return {{"apiVersion", "v1"},
          {"kind", "Pod"},
          {"metadata", {{"name", name}, {"namespace", ObjectId::of(owner_).namespaceName}}}};
}

Answer Executor::answerWith(const std::optional<Json>& pod) const {
  return {.pod = pod ? readPodState(*pod, uidOf(owner_)) : std::nullopt};
}

Answer Executor::operator()(const action::LookUp& lookUp) const {
  return answerWith(cluster_.client.getLike(podStub(lookUp.pod)));
}

Answer Executor::operator()(const action::Remove& remove) const {
  Json pod = podStub(remove.pod.name);
  if (remove.endsItsGroup) {
    // The scheduler will not let go of it by itself.
    if (auto whole = cluster_.client.getLike(pod)) {
      tearDown({std::move(*whole)}, cluster_, gang_, "its group is over");
    }
    return answerWith(cluster_.client.getLike(pod));
  }
  pod["metadata"]["uid"] = remove.pod.uid;
  const std::optional<Json> lingering = cluster_.client.remove(pod);
  cluster_.reporter.change({Change::Verb::deleted, lingering.value_or(pod), gang_});
  return answerWith(lingering);
}

Answer Executor::operator()(const action::Create& create) const {
  Wanted wanted = planner_.podParts(create.pod, create.spec);
  dropNeedlessNamespaces(wanted, cluster_.client);
  const ObjectId id = ObjectId::of(podStub(create.pod.name));
  Json& pod = std::ranges::find(wanted, id, &DesiredObject::id)->object;
  pod["metadata"]["ownerReferences"].push_back(referenceTo(owner_));
  Applier applier(cluster_, {}, gang_);
  const auto& created = applier.observed().objects;
  try {
    applier.reach(wanted);
  } catch (const Error&) {
    if (!created.contains(id)) throw;  // Otherwise it is there, whatever became of the rest.
  }
  Answer answer = answerWith(created.at(id).object);
  if (!answer.pod) {
    tearDown({created.at(id).object}, cluster_, gang_, "it would not be known again");
    throw Error(
        {"a step or a webhook changes the labels, the owner or the hostname by which gangline knows " +
         id.display() + "; exempt these pods from it"},
        Error::Cause::cluster);
  }
  return answer;
}

void Executor::clear(Clearance what, const ClusterContext& cluster) {
  noteKinds(planner_.launchedParts(), cluster.client);
  std::vector<Json> objects = addedObjects(cluster.client);
  if (what == Clearance::group) {
    std::erase_if(objects, [](const Json& one) { return !isSchedulersGroup(one); });
  }
  const ObjectId record = ObjectId::of(owner_);
  std::vector<Json> ended;  // They stay for their logs.
  cluster.client.list(podsOfGang(record.namespaceName, planner_.bounds().application, cluster.client),
                      [&](Json pod) {
                        if (!isOwnedBy(pod, uidOf(owner_))) return;
                        const bool stays = what != Clearance::all && podHasEnded(pod) && !isTerminating(pod);
                        (stays ? ended : objects).push_back(std::move(pod));
                      });
  if (what == Clearance::all && !isRecordGone_) objects.push_back(record_);
  tearDown(std::move(objects), cluster, gang_, "", ended);
}

}  // namespace gangline
