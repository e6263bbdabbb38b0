#include "status/live_gang.hpp"

#include <map>

#include "capacity/amounts.hpp"
#include "capacity/matching.hpp"
#include "gang/keys.hpp"
#include "gangline/names.hpp"
#include "kinds/readers.hpp"
#include "manifest/json_reader.hpp"
#include "pipeline/annotations.hpp"
#include "pipeline/holders.hpp"
#include "pool/decision.hpp"
#include "reconcile/application_record.hpp"
#include "reconcile/marks.hpp"

namespace gangline {
namespace {

/// An object in a snapshot may have none.
std::optional<Timestamp> statedCreationOf(const Json& object) {
  return creationOf(object) == Timestamp() ? std::nullopt : std::optional(creationOf(object));
}

Gang gangNamed(const ObjectId& id, const std::string& group) {
  Gang gang;
  gang.apiVersion = id.apiGroup.empty() ? "v1" : id.apiGroup + "/v1";
  gang.kind = id.kind;
  gang.name = id.name;
  gang.namespaceName = id.namespaceName;
  gang.group = group;
  return gang;
}

void applyStatedMinimum(Workload& workload) {
  const FieldPath path = FieldPath::annotation(keys::minAvailable);
  StatedValue wish;
  wish.add(workload.root().at(path));
  forEachHolder(workload, [&](const Holder& holder) { wish.add(holder.root().at(path)); });
  workload.isLive = true;
  try {
    applyMinAvailable(wish, workload);
  } catch (const Error&) {
    return;  // Its roles have been edited since.
  }
}

LiveGang gangFrom(Workload workload, const Json& object, const Record& record) {
  applyStatedMinimum(workload);
  for (std::size_t index = 0; index < workload.gang.roles.size(); ++index) {
    Role& role = workload.gang.roles[index];
    role.pods.assign(1, workload.completed(index, role.pods.front()));
    role.size.requests = capped(role.size.requests);
  }
  LiveGang live{std::move(workload.gang), record.scheduler, statedCreationOf(object)};
  live.gang.group = record.group;
  if (record.isUserGroup) live.gang.userGroup.emplace();
  live.hasEnded = isTerminating(object);
  return live;
}

Parsed asParsed(Json object) {
  const ObjectId id = ObjectId::of(object);
  return {std::move(object), Origin::named(id.display() + " in " + id.namespaceName)};
}

/// For a manifest that has nothing of what the steps added.
void takePods(LiveGang& live, std::vector<Json> pods) {
  live.pods = std::move(pods);
  for (Role& role : live.gang.roles) {
    const auto pod = std::ranges::find(live.pods, role.name, roleOfPod);
    if (pod != live.pods.end()) role.pods.front() = *pod;
  }
}

void takePoolsCounts(LiveGang& live, const Json& record, const PoolRecord& account,
                     const PoolStatus& status) {
  std::vector<Role>& roles = live.gang.roles;
  const ScaleBounds bounds = recordedBounds(record).with(account.sizes);
  for (const auto& [name, size] : account.sizes) {
    Role role = *std::ranges::find(roles, size.role, &Role::name);
    role.name = name;
    for (const auto& [resource, amount] : size.requests.amounts()) role.size.requests.set(resource, amount);
    roles.push_back(std::move(role));
  }
  const std::vector<Need> needs = needsOf(bounds, bounds.complete(account.counts), status.finished);
  for (std::size_t index = 0; index < roles.size(); ++index) {
    const auto stated = status.group.minimum.find(roles[index].name);
    roles[index].replicas = needs[index].pods;
    roles[index].minAvailable =
        std::min(stated != status.group.minimum.end() ? stated->second : 0, needs[index].pods);
  }
  live.gang.elastic = true;
  live.hasEnded = live.hasEnded || status.result != PoolStatus::Result::none;
  // Each group that has taken another's place has a name of its own.
  for (const Json& pod : live.pods) {
    const auto state = readPodState(pod, uidOf(record));
    const auto own = legibleRecordOf(pod);
    if (state && own && state->generation == status.group.generation) live.gang.group = own->group;
  }
}

}  // namespace

LiveGang gangOfWorkload(Json object, const Record& record, const Kinds& kinds) {
  const Parsed parsed = asParsed(std::move(object));
  const ObjectId id = ObjectId::of(parsed.value);
  const Kind& kind = *kinds.named(id.apiGroup, id.kind);
  LiveGang live = gangFrom(kind.read(parsed), parsed.value, record);
  if (kind.completionsOf != nullptr) live.completions = kind.completionsOf(parsed.root());
  live.hasEnded = live.hasEnded || kinds.hasEnded(parsed.value);
  live.isTemplate = live.gang.lifetime == Lifetime::recurring;
  return live;
}

void takeServedPods(LiveGang& live, std::vector<Json> pods) {
  const Record record = legibleRecordOf(pods.front()).value_or(Record());
  live.scheduler = record.scheduler;
  live.gang.group = record.group;
  takePods(live, std::move(pods));
}

LiveGang gangOfRun(Json object, const LiveGang& parent, const Kinds& kinds) {
  const Record record{.scheduler = parent.scheduler,
                      .group = parent.gang.group,
                      .isUserGroup = parent.gang.userGroup.has_value()};
  LiveGang live = gangOfWorkload(std::move(object), record, kinds);
  live.gang.lifetime = Lifetime::recurring;
  for (Role& role : live.gang.roles) {
    const auto same = std::ranges::find(parent.gang.roles, role.name, &Role::name);
    if (same != parent.gang.roles.end()) role.minAvailable = std::min(role.minAvailable, same->minAvailable);
  }
  return live;
}

LiveGang gangOfApplication(const Json& record, std::vector<Json> pods) {
  const Parsed parsed = asParsed(record);
  const auto marks = readRecord(parsed.root());
  if (!marks || !readApplicationState(record)) {
    throw parsed.origin.error("is in a format that this gangline cannot read; upgrade gangline");
  }
  static_cast<void>(recordedBounds(record));  // It names a manifest that is damaged.
  Json manifest = readJson(textAt(record, {"data", "manifest"}));
  LiveGang live = gangFrom(readApplication({std::move(manifest), parsed.origin}), record, *marks);
  live.gang.namespaceName = ObjectId::of(record).namespaceName;
  takePods(live, std::move(pods));
  if (const PoolRecord account = readPoolRecord(record); account.status) {
    takePoolsCounts(live, record, account, *account.status);
  } else {
    live.hasEnded = live.hasEnded || (!live.pods.empty() && std::ranges::all_of(live.pods, podHasEnded));
  }
  return live;
}

LiveGang gangOfPods(const ObjectId& id, const std::string& group, std::vector<Json> pods) {
  LiveGang live{.gang = gangNamed(id, group), .created = statedCreationOf(pods.front()), .isCounted = false};
  live.gang.separatePods = !hasController(pods.front());
  live.gang.workload["metadata"]["labels"] = labelsOf(pods.front());
  if (const auto record = legibleRecordOf(pods.front())) {
    live.scheduler = record->scheduler;
    if (record->isUserGroup) live.gang.userGroup.emplace();
  }
  std::map<std::string, Role> roles;
  for (const Json& pod : pods) {
    const std::string name = roleOfPod(pod);
    Role& role = roles.try_emplace(name, Role{name, std::vector<Json>(1, pod), 0, 0}).first->second;
    // A controller replaces those.
    if (!live.gang.separatePods && (podHasEnded(pod) || isTerminating(pod))) continue;
    ++role.replicas;
    role.minAvailable += isInGroup(pod, group) ? 1 : 0;
  }
  for (auto& [name, role] : roles) live.gang.roles.push_back(std::move(role));
  live.hasEnded =
      std::ranges::all_of(pods, [](const Json& pod) { return podHasEnded(pod) || isTerminating(pod); });
  live.pods = std::move(pods);
  return live;
}

LiveGang gangOfLeftover(const Json& object, const Record& record) {
  const ObjectId id = ObjectId::fromReference(record.workload, ObjectId::of(object).namespaceName);
  return {.gang = gangNamed(id, record.group),
          .scheduler = record.scheduler,
          .created = statedCreationOf(object),
          .isCounted = false,
          .isOrphan = true};
}

bool isInGroup(const Json& pod, const std::string& group) {
  return textAt(pod, FieldPath::label(keys::group)) == asLabelValue(group);
}

}  // namespace gangline
