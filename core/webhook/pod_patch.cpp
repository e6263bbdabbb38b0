#include "webhook/pod_patch.hpp"

#include <algorithm>

#include "manifest/differences.hpp"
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
  // A tree takes about ten times its text.
  const auto bytesOf = [](const Json& value) {
    return value.dump().size() * (value.is_structured() ? 10 : 1);
  };
  for (const Change& one : changes_) bytes_ += 3 * sizeof one + bytesOf(one.before) + bytesOf(one.after);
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
