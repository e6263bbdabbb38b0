#include "reconcile/observe.hpp"

#include <algorithm>

#include "pipeline/conflicts.hpp"
#include "pipeline/queueing.hpp"
#include "reconcile/marks.hpp"
#include "resources/pod_size.hpp"
#include "system/parallel.hpp"

namespace gangline {
namespace {

/// Each scheduler has its own keys, so a group's name counts wherever in an object it stands.
void forEachText(const Json& value, const std::function<void(const std::string&)>& visit) {
  if (value.is_string()) visit(value.get_ref<const std::string&>());
  if (!value.is_structured()) return;
  for (const auto& part : value) forEachText(part, visit);
}

}  // namespace

void GroupUsers::add(const Json& user, const std::string& group, const PlannerConfig& config) {
  isNamed = true;
  if (config.settings.kinds.hasEnded(user) || isTerminating(user)) return;
  if (const auto record = legibleRecordOf(user); record && record->group == group) {
    schedulers.insert(record->scheduler);
  } else {
    const SchedulerMarks* marks = isPod(user) ? marksOn(user, config) : nullptr;
    schedulers.insert(marks != nullptr ? marks->plugin : "");
  }
}

bool GroupUsers::mayNeed(const std::string& scheduler) const {
  // A pod without a record shows only one of two plugins.
  const SchedulerName name = SchedulerName::of(scheduler);
  return std::ranges::any_of(schedulers, [&](const std::string& one) {
    return one.empty() || one == scheduler || name.includes(one);
  });
}

void ObservedGang::add(Json object) {
  ObjectId id = ObjectId::of(object);
  objects.insert_or_assign(std::move(id), std::move(object));
}

std::vector<const Json*> ObservedGang::pods() const {
  std::vector<const Json*> pods;
  for (const auto& [id, object] : objects) {
    if (isPod(object)) pods.push_back(&object);
  }
  std::ranges::stable_sort(pods, {},
                           [](const Json* pod) { return textAt(*pod, {"metadata", "creationTimestamp"}); });
  return pods;
}

std::vector<const Json*> ObservedGang::livePods() const {
  std::vector<const Json*> live = pods();
  std::erase_if(live, [](const Json* pod) { return !isLivePod(*pod); });
  return live;
}

const Json* ObservedGang::oldestPodOf(const std::string& role) const {
  for (const Json* pod : livePods()) {
    if (roleOfPod(*pod) == role) return pod;
  }
  return nullptr;
}

std::optional<PodSize> ObservedGang::sizeOfPods(const Role& role,
                                                const std::function<bool(const Json&)>& isOwned) const {
  const Json* pod = oldestPodOf(role.name);
  if (pod == nullptr) return std::nullopt;
  const Origin origin;
  PodSize size = sizeOf(Field(*pod, origin));
  const bool differs = !size.requests.empty() && size.requests != role.size.requests;
  return differs && (!isOwned || isOwned(*pod)) ? std::optional(std::move(size)) : std::nullopt;
}

Timestamp ObservedGang::newestCreation() const {
  Timestamp newest;
  for (const auto& [id, object] : objects) newest = std::max(newest, creationOf(object));
  return newest;
}

std::string schedulerOf(const ObservedGang& gang) {
  const std::vector<const Json*> live = gang.livePods();
  return live.empty() ? "" : recordOf(*live.front()).scheduler;
}

std::set<ObjectId> kindsAddedBy(const Plan& plan) {
  std::set<ObjectId> kinds;
  for (const auto* objects : {&plan.before, &plan.after}) {
    for (const Json& object : *objects) kinds.insert(ObjectId::of(object).withoutName());
  }
  return kinds;
}

ObservedGang observe(const Reader& reader, const GangKey& key, const ObserveOptions& options) {
  ObservedGang gang{key};
  const auto keep = [&](Json object) {
    if (!key.includes(object) || (options.filter && !options.filter(object))) return;
    gang.add(options.transform ? options.transform(std::move(object)) : std::move(object));
  };
  // Groups are read first, then pods, then owners. So a pod that is created meanwhile is seen, and keeps its
  // group.
  std::vector<ObjectId> kinds(options.kinds.begin(), options.kinds.end());
  std::ranges::stable_partition(kinds, [](const ObjectId& kind) { return kind.kind != "Pod"; });
  for (const ObjectId& kind : kinds) {
    const ListOptions members{
        .apiGroup = kind.apiGroup,
        .kind = kind.kind,
        .namespaceName = kind.namespaceName.empty() ? key.workload.namespaceName : kind.namespaceName,
        .labels = options.labels.empty() ? key.selector() : options.labels,
        .indexKey = key.indexKey()};
    if (reader.list(members, keep) == Visibility::hidden) gang.hiddenKinds.insert(kind.groupKind());
  }

  std::vector<ObjectId> owners = options.owners;
  std::erase_if(owners, [&](const ObjectId& id) { return id.kind == "Pod" && gang.objects.contains(id); });
  std::vector<Fact> facts(owners.size());
  forEachOnThreads(owners.size(), parallelRequests, [&](std::size_t i) { facts[i] = reader.get(owners[i]); });
  for (std::size_t i = 0; i < owners.size(); ++i) {
    if (facts[i].state == Fact::State::found) gang.add(std::move(facts[i].object));
    if (facts[i].state == Fact::State::unknown) gang.hiddenKinds.insert(owners[i].groupKind());
  }
  gang.time = reader.now();
  return gang;
}

std::set<GangKey> listGangKeys(const Reader& reader, const std::set<ObjectId>& kinds) {
  std::set<GangKey> keys;
  for (const ObjectId& kind : kinds) {
    reader.list({kind.apiGroup, kind.kind, kind.namespaceName}, [&](const Json& object) {
      if (GangKey key = GangKey::of(object); key.includes(object)) keys.insert(std::move(key));
    });
  }
  return keys;
}

void observeUsers(const Reader& reader, const std::vector<ObservedGang*>& gangs, const PlannerConfig& config,
                  const std::function<bool(const Json&)>& isExempt) {
  std::map<std::string, GroupUsers> users;
  for (ObservedGang* gang : gangs) {
    for (const auto& [id, object] : gang->objects) gang->users.try_emplace(GangKey::of(object).group);
    gang->users.erase("");
    users.insert(gang->users.begin(), gang->users.end());
  }
  const Kinds& kinds = config.settings.kinds;
  const auto note = [&](const Json& object) {
    // A Deployment's old ReplicaSets do not count. If one still has pods, those do.
    if ((!isPod(object) && kinds.readerOf(object) == nullptr) || (isExempt && isExempt(object))) return;
    const auto noteName = [&](const std::string& name) {
      if (const auto group = users.find(name); group != users.end()) group->second.add(object, name, config);
    };
    forEachText(object, noteName);
    if (const auto record = legibleRecordOf(object)) noteName(record->group);
  };
  std::set<ObjectId> hidden;
  for (const Kind& kind : kinds.all()) {
    const ListOptions all{kind.apiGroup, kind.name, gangs.front()->key.workload.namespaceName};
    if (reader.list(all, note) == Visibility::hidden) hidden.insert({kind.apiGroup, kind.name, "", ""});
  }
  for (ObservedGang* gang : gangs) {
    for (auto& [group, own] : gang->users) own = users.at(group);
    gang->hiddenKinds.insert(hidden.begin(), hidden.end());
  }
}

}  // namespace gangline
