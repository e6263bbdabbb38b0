#include "status/live_gang.hpp"

#include <map>

#include "capacity/amounts.hpp"
#include "capacity/matching.hpp"
#include "gang/keys.hpp"
#include "gangline/names.hpp"
#include "kinds/readers.hpp"
#include "manifest/json_reader.hpp"
#include "manifest/text.hpp"
#include "pipeline/annotations.hpp"
#include "pool/decision.hpp"
#include "reconcile/application_record.hpp"
#include "reconcile/marks.hpp"

namespace gangline {
namespace {

/// An object in a snapshot may have no creationTimestamp.
std::optional<Timestamp> knownCreationOf(const Json& object) {
  return creationOf(object) == Timestamp() ? std::nullopt : std::optional(creationOf(object));
}

bool isSuspendedByCommand(const Json& workload) {
  return find(workload, FieldPath::annotation(keys::suspended)) != nullptr;
}

LiveGang gangFrom(Workload workload, const Json& object, const Record& record, const PlannerConfig& config) {
  if (record.isPerReplica) workload.splitIntoReplicas();
  applyStoredMinAvailable(workload, record.scheduler, config);
  for (std::size_t index = 0; index < workload.gang.roles.size(); ++index) {
    Role& role = workload.gang.roles[index];
    role.pods.assign(1, workload.completed(index, role.pods.front()));
    role.size.requests = capped(role.size.requests);
  }
  LiveGang live{std::move(workload.gang), record.scheduler, knownCreationOf(object)};
  live.gang.group = record.group;
  live.gang.topology = record.topology;
  if (record.isUserGroup) live.gang.userGroup.emplace();
  if (live.gang.replication && live.gang.replication->count == 0) {
    for (Role& role : live.gang.roles) role.replicas = role.minAvailable = 0;
  }
  // `suspend` scales a kind to zero if it has no field for that.
  if (live.gang.replicas() == 0 && isSuspendedByCommand(object)) live.gang.suspended = true;
  live.hasEnded = isTerminating(object);
  return live;
}

Parsed asParsed(Json object) {
  const ObjectId id = ObjectId::of(object);
  return {std::move(object), Origin::named(id.display() + " in " + id.namespaceName)};
}

void applyPoolCounts(LiveGang& live, const Json& record, const PoolRecord& pool, const PoolStatus& status) {
  std::vector<Role>& roles = live.gang.roles;
  const ScaleBounds bounds = recordedBounds(record).with(pool.sizes);
  for (const auto& [name, size] : pool.sizes) {
    Role role = *std::ranges::find(roles, size.role, &Role::name);
    role.name = name;
    for (const auto& [resource, amount] : size.requests.amounts()) role.size.requests.set(resource, amount);
    roles.push_back(std::move(role));
  }
  const std::vector<Need> needs = needsOf(bounds, bounds.complete(pool.counts), status.finished);
  for (std::size_t index = 0; index < roles.size(); ++index) {
    const auto stated = status.group.minimum.find(roles[index].name);
    roles[index].replicas = needs[index].pods;
    roles[index].minAvailable =
        std::min(stated != status.group.minimum.end() ? stated->second : 0, needs[index].pods);
  }
  live.gang.elastic = live.isPool = true;
  live.hasEnded = live.hasEnded || status.result != PoolStatus::Result::none;
  // A pool's group gets a new name in each generation, and only the pods have that name.
  for (const Json& pod : live.pods) {
    const auto state = readPodState(pod, uidOf(record));
    const auto own = legibleRecordOf(pod);
    if (state && own && state->generation == status.group.generation) live.gang.group = own->group;
  }
}

}  // namespace

PodStage stageOfPod(const Json& pod) {
  const std::string_view phase = textAt(pod, {"status", "phase"});
  if (phase == "Succeeded") return PodStage::succeeded;
  if (phase == "Failed") return PodStage::failed;
  if (isTerminating(pod)) return PodStage::terminating;
  if (!isBound(pod)) return PodStage::waiting;
  return phase == "Running" ? PodStage::running : PodStage::bound;
}

bool LiveGang::isMember(const Json& pod) const {
  return spansGroups || labelOf(pod, keys::group) == asLabelValue(gang.group);
}

void LiveGang::setPods(std::vector<Json> observed) {
  pods = std::move(observed);
  if (!pods.empty()) gang.topology = recordOf(pods.back()).topology;
  for (Role& role : gang.roles) {
    const auto pod = std::ranges::find(pods, role.name, roleOfPod);
    if (pod != pods.end()) role.pods.front() = *pod;
  }
}

void LiveGang::spanGroupsIfNeeded() {
  std::map<std::string, int> livePods;
  int needed = gang.members();
  bool hasOtherGroups = false;
  for (const Json& pod : pods) {
    if (isMember(pod) && stageOfPod(pod) == PodStage::succeeded) --needed;
    if (!isLivePod(pod)) continue;
    ++livePods[roleOfPod(pod)];
    hasOtherGroups = hasOtherGroups || !isMember(pod);
  }
  spansGroups = hasOtherGroups && needed <= 0;
  if (!spansGroups) return;
  for (Role& role : gang.roles) {
    role.minAvailable = livePods[role.name];
    role.replicas = std::max(role.replicas, role.minAvailable);
  }
}

LiveGang gangOfWorkload(Json object, const Record& record, const PlannerConfig& config) {
  const Parsed parsed = asParsed(std::move(object));
  Workload workload = config.settings.kinds.read(parsed);
  const bool countsWork = workload.gang.roles.size() == 1 && workload.completions.contains(0);
  const auto completions = countsWork ? std::optional(workload.completions.at(0)) : std::nullopt;
  LiveGang live = gangFrom(std::move(workload), parsed.value, record, config);
  live.completions = completions;
  live.hasEnded = live.hasEnded || config.settings.kinds.hasEnded(parsed.value);
  live.isTemplate = live.gang.lifetime == Lifetime::recurring;
  return live;
}

LiveGang gangOfServedWorkload(Json object, std::vector<Json> pods, const PlannerConfig& config) {
  const Kind& kind = *config.settings.kinds.kindOf(object);
  Record record{std::string(servingPluginOf(object)), ""};
  if (!pods.empty()) record = legibleRecordOf(pods.back()).value_or(record);
  LiveGang live;
  if (kind.readReplicaOf != nullptr && !pods.empty()) {
    Workload workload = kind.readReplicaOf(asParsed(object), pods.back());
    const std::vector<std::string> parts = split(workload.replica, '/');  // Such as `/INDEX/REVISION`.
    live = gangFrom(std::move(workload), object, record, config);
    if (parts.size() > 1) live.replica = parts[1];
  } else {
    live = gangOfWorkload(std::move(object), record, config);
  }
  live.gang.served = true;
  live.setPods(std::move(pods));
  return live;
}

LiveGang gangOfApplication(const Json& record, std::vector<Json> pods, const PlannerConfig& config) {
  const Parsed parsed = asParsed(record);
  const auto marks = readRecord(parsed.root());
  if (!marks || !readApplicationState(record)) {
    throw parsed.origin.error("is in a format that this gangline cannot read; upgrade gangline");
  }
  static_cast<void>(recordedBounds(record));  // Throws a clear error if the manifest is damaged.
  Json manifest = readJson(textAt(record, {"data", "manifest"}));
  LiveGang live = gangFrom(readApplication({std::move(manifest), parsed.origin}), record, *marks, config);
  live.gang.namespaceName = ObjectId::of(record).namespaceName;
  live.setPods(std::move(pods));
  if (const PoolRecord pool = readPoolRecord(record); pool.status) {
    applyPoolCounts(live, record, pool, *pool.status);
  } else {
    live.hasEnded = live.hasEnded || (!live.pods.empty() && std::ranges::all_of(live.pods, podHasEnded));
  }
  return live;
}

LiveGang gangWithoutWorkload(const ObjectId& workload, const std::string& group, const Json& member) {
  LiveGang live{.gang = {}, .created = knownCreationOf(member), .hasWorkload = false};
  live.gang.apiVersion = workload.apiGroup.empty() ? "v1" : workload.apiGroup + "/v1";
  live.gang.kind = workload.kind;
  live.gang.name = workload.name;
  live.gang.namespaceName = workload.namespaceName;
  live.gang.group = group;
  live.gang.served = !servedRunOf(member).empty();
  live.scheduler = recordOf(member).scheduler;
  return live;
}

LiveGang gangOfPods(const ObjectId& workload, const std::string& group, std::vector<Json> pods) {
  const Json& oldest = pods.front();
  LiveGang live = gangWithoutWorkload(workload, group, oldest);
  live.scheduler = legibleRecordOf(pods.back()).value_or(Record{live.scheduler, group}).scheduler;
  live.gang.separatePods = !hasController(oldest);
  live.gang.topology = recordOf(oldest).topology;
  live.gang.workload["metadata"]["labels"] = labelsOf(oldest);
  if (recordOf(oldest).isUserGroup) live.gang.userGroup.emplace();
  if (const Json* controller = controllerOf(oldest)) live.controllers = {ObjectReference::from(*controller)};
  const auto isOver = [](const Json& pod) { return stageOfPod(pod) > PodStage::running; };
  std::map<std::string, Role> roles;
  for (const Json& pod : pods) {
    const std::string name = roleOfPod(pod);
    Role& role = roles.try_emplace(name, Role{name, std::vector<Json>(1, pod), 0, 0}).first->second;
    if (!live.gang.separatePods && isOver(pod)) continue;  // Its controller replaces it.
    ++role.replicas;
    role.minAvailable += live.isMember(pod) ? 1 : 0;
  }
  for (auto& [name, role] : roles) live.gang.roles.push_back(std::move(role));
  live.hasEnded = std::ranges::all_of(pods, isOver);
  live.pods = std::move(pods);
  return live;
}

}  // namespace gangline
