#include "pool/errands.hpp"

#include "kinds/kinds.hpp"
#include "launch/live.hpp"
#include "launch/probe.hpp"
#include "launch/teardown.hpp"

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

Errands::Errands(Site site, Blueprint& blueprint, Json record, bool measuresPods)
    : site_(std::move(site)),
      blueprint_(blueprint),
      measuresPods_(measuresPods),
      owner_(identityOf(record)),
      gang_("Application/" + blueprint.terms().application),
      record_(std::move(record)) {}

bool Errands::knows(const Json& record) const {
  const FieldPath version = {"metadata", "resourceVersion"};
  const std::scoped_lock lock(mutex_);
  return textAt(record, version) == textAt(record_, version);
}

Answer Errands::takeRecord(std::optional<Json> record) {
  isRecordGone_ = !record || uidOf(*record) != uidOf(owner_) || isTerminating(*record);
  if (!record || isRecordGone_) return {Answer::Verdict::failed};
  Answer answer{.account = readAccount(*record)};
  static_cast<void>(blueprint_.terms().with(answer.account.sizes));
  const std::scoped_lock lock(mutex_);
  record_ = std::move(*record);
  return answer;
}

Answer Errands::operator()(const errand::ReadRecord& /*read*/) {
  return takeRecord(site_.client.getLike(owner_));
}

Answer Errands::operator()(const errand::SaveRecord& save) {
  Json patch = patchForAccount(save.changes);
  recordTerms(patch, blueprint_.terms());
  const auto attemptOf = [](const Account& account) { return account.ledger ? account.ledger->attempt : 0; };
  return takeRecord(site_.client.update(record_, [&](const Json& latest) {
    return attemptOf(readAccount(latest)) > attemptOf(save.changes) ? Json() : patch;
  }));
}

void Errands::measure(const WorkerSizes& sizes) {
  if (!measuresPods_ || measured_ == sizes) return;
  MissingRights rights;
  Remarks remarks;
  try {
    blueprint_.useSizes(sizes, measureRoles(blueprint_.sampleOf(sizes), {site_, rights, {}}, remarks));
  } catch (const ApiError& error) {
    if (error.reason() == ApiError::Reason::noAnswer) throw;
    blueprint_.useSizes(sizes, {});  // Pods that run need their group, even if new ones would be refused.
    remarks.warnings.push_back(std::string("the group is sized from the manifest: ") + error.what());
  }
  for (auto& warning : remarks.warnings) {
    site_.reporter.warn({.message = std::move(warning), .object = gang_});
  }
  measured_ = sizes;
}

std::vector<Json> Errands::addedObjects(const Client& client) const {
  std::vector<Json> objects;
  for (const auto& [kind, query] : kinds_) {
    client.list(query, [&](Json object) {
      const auto stamp = readStamp(object);
      const bool isAdded = stamp && (stamp->stage == Stage::before || stamp->stage == Stage::after);
      if (isAdded && stamp->run == blueprint_.runId()) objects.push_back(std::move(object));
    });
  }
  return objects;
}

void Errands::noteKinds(const Wanted& parts, const Client& client) {
  for (const auto& part : parts) {
    const Resource resource = client.resourceOf(part.object);
    kinds_.try_emplace(
        {resource.display(), part.id.namespaceName},
        Query{resource, part.id.namespaceName, selectorOfGang(blueprint_.terms().application)});
  }
}

Answer Errands::operator()(const errand::SyncGroup& sync) {
  using Standing = Sighting::Standing;
  measure(sync.formation->sizes);
  Wanted wanted = blueprint_.groupParts(sync.formation);
  dropNeedlessNamespaces(wanted, site_.client);
  noteKinds(blueprint_.launchedParts(), site_.client);
  noteKinds(wanted, site_.client);

  Observed observed;
  for (auto& object : addedObjects(site_.client)) {
    if (isOwnedByPod(object)) continue;  // It is that of a pod that is kept apart.
    const ObjectId id = ObjectId::of(object);
    Standing standing =
        std::ranges::count(wanted, id, &Part::id) > 0 ? Standing::current : Standing::condemned;
    if (isTerminating(object)) standing = Standing::departing;
    const Stage stage = stageOf(object);
    observed.objects.emplace(id, Sighting{stage, std::move(object), standing});
  }
  std::erase_if(wanted, [&](const Part& part) {
    return part.stage == Stage::after && !sync.isAfterPods && !observed.objects.contains(part.id);
  });
  wanted.push_back({ObjectId::of(owner_), Stage::record, owner_});
  observed.objects.emplace(wanted.back().id, Sighting{Stage::record, owner_});
  Convergence(site_, std::move(observed), gang_, "no longer needed").reach(wanted);
  return {};
}

Json Errands::podStub(const std::string& name) const {
  return {{"apiVersion", "v1"},
          {"kind", "Pod"},
          {"metadata", {{"name", name}, {"namespace", ObjectId::of(owner_).namespaceName}}}};
}

Answer Errands::answerWith(const std::optional<Json>& pod) const {
  return {.pod = pod ? readPodState(*pod, uidOf(owner_)) : std::nullopt};
}

Answer Errands::operator()(const errand::LookUp& lookUp) const {
  return answerWith(site_.client.getLike(podStub(lookUp.pod)));
}

Answer Errands::operator()(const errand::Remove& remove) const {
  Json pod = podStub(remove.pod.name);
  if (remove.endsItsGroup) {
    // The scheduler will not let go of it by itself.
    if (auto whole = site_.client.getLike(pod)) {
      tearDown({std::move(*whole)}, site_, gang_, "its group is over");
    }
    return answerWith(site_.client.getLike(pod));
  }
  pod["metadata"]["uid"] = remove.pod.uid;
  const std::optional<Json> lingering = site_.client.remove(pod);
  site_.reporter.change({Change::Verb::deleted, lingering.value_or(pod), gang_});
  return answerWith(lingering);
}

Answer Errands::operator()(const errand::Create& create) const {
  Wanted wanted = blueprint_.podParts(create.pod, create.formation);
  dropNeedlessNamespaces(wanted, site_.client);
  const ObjectId id = ObjectId::of(podStub(create.pod.name));
  Json& pod = std::ranges::find(wanted, id, &Part::id)->object;
  pod["metadata"]["ownerReferences"].push_back(referenceTo(owner_));
  Convergence convergence(site_, {}, gang_);
  const auto& created = convergence.observed().objects;
  try {
    convergence.reach(wanted);
  } catch (const Error&) {
    if (!created.contains(id)) throw;  // Otherwise it is there, whatever became of the rest.
  }
  Answer answer = answerWith(created.at(id).object);
  if (!answer.pod) {
    tearDown({created.at(id).object}, site_, gang_, "it would not be known again");
    throw Error(
        {"a step or a webhook changes the labels, the owner or the hostname by which gangline knows " +
         id.display() + "; exempt these pods from it"},
        Error::Cause::cluster);
  }
  return answer;
}

void Errands::clear(Clearance what, const Site& site) {
  noteKinds(blueprint_.launchedParts(), site.client);
  std::vector<Json> objects = addedObjects(site.client);
  if (what == Clearance::group) {
    std::erase_if(objects, [](const Json& one) { return !isSchedulersGroup(one); });
  }
  const ObjectId record = ObjectId::of(owner_);
  std::vector<Json> ended;  // They stay for their logs.
  site.client.list(podsOfGang(record.namespaceName, blueprint_.terms().application, site.client),
                   [&](Json pod) {
                     if (!isOwnedBy(pod, uidOf(owner_))) return;
                     const bool stays = what != Clearance::all && podHasEnded(pod) && !isTerminating(pod);
                     (stays ? ended : objects).push_back(std::move(pod));
                   });
  if (what == Clearance::all && !isRecordGone_) objects.push_back(record_);
  tearDown(std::move(objects), site, gang_, "", ended);
}

}  // namespace gangline
