#include "reconcile/marks.hpp"

#include <algorithm>

#include "gangline/names.hpp"
#include "pipeline/conflicts.hpp"
#include "pipeline/queueing.hpp"

namespace gangline {
namespace {

/// It can be one segment of a URL, and is short enough to keep.
bool isName(std::string_view name) {
  return !name.empty() && name != "." && name != ".." && name.size() <= 2 * maxSubdomainLength;
}

bool isPluginsName(std::string_view text) {
  const auto [queueing, placing] = SchedulerName::of(text);
  return isLabelValue(queueing) && isLabelValue(placing);
}

bool hasValidNames(const Record& record) {
  const ObjectId workload = ObjectId::fromReference(record.workload, "");
  return isPluginsName(record.scheduler) && isPluginsName(record.createdBy) && isName(record.group) &&
         (record.workload.empty() || (isName(workload.name) && isName(workload.kind + workload.apiGroup)));
}

}  // namespace

std::optional<Record> legibleRecordOf(const Json& object) {
  const Origin origin;
  try {
    auto record = readRecord(Field(object, origin));
    return record && hasValidNames(*record) ? std::move(record) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

bool isOwnKey(const FieldPath& field, const PlannerConfig& config) {
  return (field.isLabel() || field.isAnnotation()) &&
         (field.last().starts_with(keys::prefix) || isSchedulersKey(field.last(), config));
}

Json withoutOwnKeys(Json pod, const PlannerConfig& config) {
  erase(pod, FieldPath::label(keys::served));
  Parsed undone{headOf(pod), Origin::named(ObjectId::of(pod).display())};
  takeBack(undone);
  for (const char* name : {"labels", "annotations"}) {
    const FieldPath map = {"metadata", name};
    eraseKeysIf(pod, map, [&](const std::string& key) { return isOwnKey(map / key, config); });
    for (const auto& [key, value] : membersAt(undone.value, map)) {
      if (isOwnKey(map / key, config)) appendMember(*reach(pod, map), key) = value;
    }
  }
  return pod;
}

}  // namespace gangline
