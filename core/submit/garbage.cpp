#include "submit/garbage.hpp"

#include <algorithm>
#include <iterator>

#include "kinds/kinds.hpp"
#include "reconcile/application_record.hpp"
#include "reconcile/marks.hpp"
#include "reconcile/stamp.hpp"

namespace gangline {
namespace {

std::vector<Json> objectsWhere(const Holding& holding, const std::function<bool(const Json&)>& holds) {
  std::vector<Json> objects;
  std::ranges::copy_if(holding.objects, std::back_inserter(objects), holds);
  return objects;
}

/// The pods that it needs, if its launch never got to its last step. Loose pods have no record, but that step
/// makes them the owners of their group.
std::optional<int> minimumIfUnlaunched(const Holding& holding) {
  for (const auto& object : holding.objects) {
    const auto stamp = readStamp(object);
    const auto state = applicationStateOf(object);
    if (state && !state->isLaunched) return state->minimum;
    if (stamp && holding.workload.kind == "Pod" && isSchedulersGroup(object) && ownersOf(object).empty()) {
      return stamp->minimum;
    }
  }
  return std::nullopt;
}

}  // namespace

Garbage garbageIn(const Holding& holding, const Usage& usage, Timestamp oldEnough) {
  const bool isYoung = std::ranges::any_of(holding.objects, [&](const Json& object) {
    return creationOf(object).value_or(Timestamp::max()) > oldEnough;
  });
  if (isYoung || !usage.isCertainFor(holding.workload)) return {};

  const std::vector<Json> pods = objectsWhere(holding, isPod);
  const auto record = std::ranges::find_if(holding.objects, isApplicationRecord);
  const bool isRecorded = record != holding.objects.end();
  if (isRecorded) {
    const auto state = readApplicationState(*record);
    if (!state || (state->minimum == 0 && pods.empty())) return {};
  }
  // These pods can never start. They go with their group, so none is left waiting.
  const auto isWorthKeeping = [](const Json& pod) {
    return isBound(pod) || podHasEnded(pod) || !readStamp(pod);
  };
  if (std::ssize(pods) < minimumIfUnlaunched(holding).value_or(0) &&
      std::ranges::none_of(pods, isWorthKeeping)) {
    return {holding.objects, "its submit never finished"};
  }
  if (usage.needed.contains(holding.group)) {
    const auto isForsaken = [&](const Json& object) {
      return isSchedulersGroup(object) &&
             !usage.isNeededUnder(holding.group, legibleRecordOf(object).value_or(Record()).scheduler);
    };
    return {objectsWhere(holding, isForsaken), "its workload has moved to another scheduler"};
  }

  const bool isGone = !isRecorded && !usage.named.contains(holding.group);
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
