#include "webhook/pod_patch.hpp"

#include <algorithm>

#include "manifest/differences.hpp"
#include "manifest/json_reader.hpp"
#include "manifest/tree.hpp"
#include "pipeline/conflicts.hpp"
#include "reconcile/marks.hpp"

namespace gangline::webhook {

Json unserved(Json pod) {
  if (!isServed(pod)) return pod;
  erase(pod, FieldPath::label(keys::served));
  Parsed parsed{std::move(pod), Origin::named("the pod")};
  takeBack(parsed);
  return std::move(parsed.value);
}

Json asAuthored(Json pod, const PlannerConfig& config) {
  pod = unserved(std::move(pod));
  removeDefaultGroup(pod, config);
  return pod;
}

Json withGate(Json pod, bool hasGate) {
  if (!hasGate) {
    erase(pod, gatePath());
  } else if (Json* gate = isGated(pod) ? nullptr : reach(pod, gatePath().parent() / "-")) {
    *gate = {{"name", keys::sizing}};
  }
  return pod;
}

PodPatch::PodPatch(const Json& given, const Json& changed, const std::vector<std::string>& decisive) {
  const auto orNull = [](const Json* value) { return value != nullptr ? *value : Json(); };
  const std::vector<Difference> found = differences(given, changed);
  changes_.reserve(decisive.size() + found.size());
  for (const auto& key : decisive) {
    const Json value = orNull(find(given, FieldPath::label(key)));
    changes_.push_back({FieldPath::label(key), value, value});
  }
  for (const auto& [path, before, after] : found) {
    Change& change = changes_.emplace_back(Change{path, orNull(before), orNull(after)});
    const Json& list = listAt(changed, path.parent());
    if (before == nullptr && !list.empty()) change.position = static_cast<std::size_t>(after - &list.front());
  }
}

std::string PodPatch::text() const {
  Json rows = Json::array();
  for (const auto& [path, before, after, position] : changes_) {
    rows.push_back(Json::array({path.segments(), before, after, position ? Json(*position) : Json()}));
  }
  return rows.dump();
}

PodPatch::PodPatch(std::string_view text) {
  for (Json& row : readTrustedJson(text)) {
    changes_.push_back(
        {FieldPath(row[0].get<std::vector<std::string>>()), std::move(row[1]), std::move(row[2])});
    if (!row[3].is_null()) changes_.back().position = row[3].get<std::size_t>();
  }
}

bool PodPatch::suits(const Json& pod) const {
  return std::ranges::all_of(changes_, [&](const Change& change) {
    const Json* value = find(pod, change.path);
    return value == nullptr ? change.before.is_null() : equivalent(*value, change.before);
  });
}

void PodPatch::applyTo(Json& pod) const {
  for (const auto& [path, before, value, position] : changes_) {
    if (value.is_null()) {
      erase(pod, path);
      continue;
    }
    Json* field = reach(pod, position ? path.parent() : path);
    if (field == nullptr) continue;
    if (!position) {
      *field = value;
      continue;
    }
    if (!field->is_array()) *field = Json::array();
    field->insert(field->begin() + static_cast<std::ptrdiff_t>(std::min(*position, field->size())), value);
  }
}

}  // namespace gangline::webhook
