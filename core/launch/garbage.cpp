#include "launch/garbage.hpp"

#include <algorithm>
#include <iterator>

#include "gang/keys.hpp"
#include "gangline/names.hpp"
#include "kinds/kinds.hpp"
#include "launch/application_record.hpp"
#include "launch/live.hpp"
#include "launch/stamp.hpp"

namespace gangline {
namespace {

std::vector<Json> objectsWhere(const Holding& holding, const std::function<bool(const Json&)>& holds) {
  std::vector<Json> objects;
  std::ranges::copy_if(holding.objects, std::back_inserter(objects), holds);
  return objects;
}

bool isSchedulersGroup(const Json& object) {
  const auto record = legibleRecordOf(object);
  return record && record->createdBy == record->scheduler;
}

/// The label may be short for a single pod's own long name.
ObjectId looseGangOf(const Json& pod) {
  ObjectId id = ObjectId::of(pod);
  const std::string_view label = textAt(pod, FieldPath::label(keys::gang));
  if (label != asLabelValue(id.name)) id.name = label;
  return id;
}

bool isKnownKind(const ObjectId& workload) {
  return std::ranges::any_of(knownKinds(), [&](const Kind& kind) {
    return kind.apiGroup == workload.apiGroup && kind.name == workload.kind;
  });
}

}  // namespace

std::vector<Holding> holdingsIn(std::vector<Json> inventory) {
  std::map<std::pair<ObjectId, std::string>, std::vector<Json>> byRun;
  for (auto& object : inventory) {
    const auto record = legibleRecordOf(object);
    if (!record || (record->createdBy.empty() && !isPod(object))) continue;
    const std::string namespaceName = ObjectId::of(object).namespaceName;
    const ObjectId workload = record->createdBy.empty()
                                  ? looseGangOf(object)
                                  : ObjectId::fromReference(record->workload, namespaceName);
    byRun[{workload, record->group}].push_back(std::move(object));
  }
  std::vector<Holding> holdings;
  holdings.reserve(byRun.size());
  for (auto& [run, objects] : byRun) holdings.push_back({run.first, run.second, std::move(objects)});
  return holdings;
}

Garbage garbageIn(const Holding& holding, const Usage& usage, Timestamp oldEnough) {
  const bool isYoung = std::ranges::any_of(holding.objects, [&](const Json& object) {
    return parseTimestamp(textAt(object, {"metadata", "creationTimestamp"})).value_or(Timestamp::max()) >
           oldEnough;
  });
  const bool canBeSure = isKnownKind(holding.workload) && !usage.hiddenKinds.contains("Pod") &&
                         !usage.hiddenKinds.contains(holding.workload.kind);
  if (isYoung || !canBeSure) return {};

  const std::vector<Json> pods = objectsWhere(holding, isPod);
  const auto record = std::ranges::find_if(holding.objects, isApplicationRecord);
  const bool hasRecord = record != holding.objects.end();
  if (hasRecord) {
    const auto state = readApplicationState(*record);
    if (!state || (state->minimum == 0 && pods.empty())) return {};
    // These pods can never start. They go with their group, so none is left waiting.
    if (!state->isLaunched && std::ssize(pods) < state->minimum && std::ranges::none_of(pods, isBound)) {
      return {holding.objects, "its submit never finished"};
    }
  }
  if (usage.needed.contains(holding.group)) return {};

  const bool isGone = !hasRecord && !usage.named.contains(holding.group);
  const bool podsAreStuck = std::ranges::all_of(pods, isTerminating);
  const auto mustGo = [&](const Json& object) {
    if (isPod(object)) return podsAreStuck && !finalizersOf(object).empty();
    // Whatever else `render` printed belongs to whoever applied it.
    return isSchedulersGroup(object) || (isGone && readStamp(object));
  };
  return {objectsWhere(holding, mustGo),
          isGone ? "its workload is gone, or never came" : "its work has ended"};
}

}  // namespace gangline
