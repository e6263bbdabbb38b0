#include "reconcile/stored_gang.hpp"

#include <algorithm>

#include "gangline/names.hpp"
#include "manifest/differences.hpp"
#include "pipeline/intake.hpp"
#include "pipeline/tail.hpp"
#include "reconcile/amendment.hpp"
#include "reconcile/marks.hpp"
#include "reconcile/minimum.hpp"

namespace gangline {
namespace {

/// A running copy with two more pods in each role, to find the fields that depend on the size. One would be
/// too few, since an empty gang's group has a minimum of 1.
Gang enlarged(Gang gang) {
  for (Role& role : gang.roles) {
    role.replicas += 2;
    role.minAvailable += 2;
  }
  gang.suspended = false;
  gang.served = true;
  return gang;
}

Gang suspended(Gang gang) {
  gang.suspended = true;
  return gang;
}

/// Null if the plugin has not asked for such an object.
Json plannedObject(const Contribution& answer, const ObjectId& id) {
  for (const auto* stage : {&answer.before, &answer.after}) {
    for (const Json& object : *stage) {
      if (ObjectId::of(object).reference() == id.reference()) return object;
    }
  }
  return nullptr;
}

/// A merge patch takes a list whole, and a mapping that is no longer wanted goes whole too. Labels and
/// annotations are shared with others.
FieldPath wholeFieldOf(const FieldPath& path, const Json& wanted) {
  if (path.isLabel() || path.isAnnotation()) return path;
  FieldPath field;
  for (const auto& segment : path.segments()) {
    field = field / segment;
    if (const Json* value = find(wanted, field); value == nullptr || value->is_array()) break;
  }
  return field;
}

/// Adds to the patch what `stored` lacks of `wanted`, in the fields in which `contrast` differs from that.
void addResizedFields(Json& patch, const Json& stored, const Json& wanted, const Json& contrast) {
  for (const Difference& difference : differences(wanted, contrast)) {
    const FieldPath field = wholeFieldOf(difference.path, wanted);
    const Json* value = find(wanted, field);
    const bool agrees =
        value != nullptr ? fulfils(stored, onlyFields(wanted, {field})) : find(stored, field) == nullptr;
    if (!agrees) assign(patch, field, value != nullptr ? *value : Json());
  }
}

std::string groupApiVersionOf(const ObservedGang& observed, const SchedulerTraits& traits) {
  for (const auto& [id, object] : observed.objects) {
    if (id.apiGroup == traits.groupApiGroup && id.kind == traits.groupKind)
      return std::string(textAt(object, {"apiVersion"}));
  }
  return traits.groupVersions.empty() ? "" : traits.apiVersionOf(traits.groupVersions.front());
}

}  // namespace

std::optional<StoredGang> StoredGang::of(const Json& workload, const ObservedGang& observed,
                                         const PlannerConfig& config,
                                         const std::function<bool(const Json&)>& isOwned) {
  const Kinds& kinds = config.settings.kinds;
  const Kind* kind = kinds.readerOf(workload);
  const auto record = legibleRecordOf(workload);
  if (kind == nullptr || kind->mayBeLoose || !record || record->isUserGroup ||
      record->scheduler == noScheduler) {
    return std::nullopt;
  }
  Workload read = kinds.readStored(workload);
  if (record->isPerReplica) read.splitIntoReplicas();
  Gang& gang = read.gang;
  // The runs of a CronJob share their group, as do all workloads from one rendering of a `generateName`.
  if (gang.lifetime == Lifetime::recurring ||
      labelOf(gang.roles.front().pods.front(), keys::gang) != asLabelValue(gang.name)) {
    return std::nullopt;
  }

  const Scheduler& scheduler = config.scheduler(record->scheduler);
  const SchedulerTraits& traits = scheduler.traits;
  gang.group = record->group;
  gang.topology = record->topology;
  gang.suspended = gang.suspended || kinds.hasEnded(workload);
  gang.schedulerName = textAt(gang.roles.front().pods.front(), {"spec", "schedulerName"});
  gang.queue = queueStatedBy(gang, traits);
  gang.groupApiVersion = groupApiVersionOf(observed, traits);
  for (Role& role : gang.roles) role.size = observed.sizeOfPods(role, isOwned).value_or(role.size);

  applyStoredMinAvailable(read, record->scheduler, config);
  const Resizing resizing = scheduler.resizingOf(gang);
  lowerMinimums(read, MinimumFacts::under(resizing), observed);
  allowForTail(read, scheduler, config.settings.isServed);
  return StoredGang(std::move(read), scheduler, resizing.growth);
}

StoredGang::StoredGang(Workload workload, const Scheduler& scheduler, Resizing::Growth growth)
    : gang_(std::move(workload.gang)),
      scheduler_(&scheduler),
      growth_(growth),
      attempt_(std::move(workload.attempt)),
      startsWithOnePod_(workload.operated.empty()),
      reference_(referenceTo(workload.objects.front().value)) {}

GangSpec StoredGang::spec(const ObservedGang& observed) const {
  GangSpec spec;
  if (growth_ != Resizing::Growth::follow) return spec;
  for (const auto& entry : observed.objects) {
    const ObjectId& id = entry.first;
    const Json& stored = entry.second;
    if (isPod(stored) || !isSchedulersGroup(stored) || isTerminating(stored)) continue;
    const auto plannedFor = [&](Gang gang) {
      gang.groupApiVersion = textAt(stored, {"apiVersion"});
      return plannedObject(scheduler_->step.run(gang), id);
    };
    const Json wanted = plannedFor(gang_);
    if (wanted.is_null()) continue;
    Json patch;
    for (const Json& contrast : {plannedFor(enlarged(gang_)), plannedFor(suspended(gang_))}) {
      if (!contrast.is_null()) addResizedFields(patch, stored, wanted, contrast);
    }
    // What is held for later pods must end with the workload.
    if (gang_.minMember() < gang_.members() && ownersOf(stored).empty()) {
      assign(patch, {"metadata", "ownerReferences"}, Json::array({reference_}));
    }
    if (!patch.is_null()) spec.patches[id] = std::move(patch);
  }
  return spec;
}

void StoredGang::amendPod(Json& pod, const std::string& group) const {
  const auto role = std::ranges::find(gang_.roles, roleOfPod(pod), &Role::name);
  if (role == gang_.roles.end()) return;
  const auto plannedFor = [&](const Gang& gang) {
    Json marks = Json::object();
    for (const Edit& edit : scheduler_->step.run(gang).edits) {
      const bool isMark = (edit.path.isLabel() || edit.path.isAnnotation()) && !edit.value.is_null();
      if (isMark && edit.role == static_cast<std::size_t>(role - gang_.roles.begin()))
        assign(marks, edit.path, edit.value);
    }
    return marks;
  };
  Gang contrast = enlarged(gang_);
  contrast.served = false;
  Json patch = Json::object();
  addResizedFields(patch, pod, plannedFor(gang_), plannedFor(contrast));
  pod.merge_patch(patch);
  for (const FieldPath& field : scheduler_->traits.groupFields) {
    if (textAt(pod, field) == gang_.group) assign(pod, field, group);
  }
}

GangKey storedKeyOf(const Json& workload) { return {ObjectId::of(workload), recordOf(workload).group}; }

}  // namespace gangline
