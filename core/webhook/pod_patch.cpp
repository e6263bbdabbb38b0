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
  for (const auto& key : decisive) {
    expected_.push_back({FieldPath::label(key), orNull(find(given, FieldPath::label(key)))});
  }
  for (const auto& [path, before, after] : differences(given, changed)) {
    expected_.push_back({path, orNull(before)});
    Value& write = written_.emplace_back(Value{path, orNull(after)});
    const Json& list = listAt(changed, path.parent());
    if (before == nullptr && !list.empty()) write.position = static_cast<std::size_t>(after - &list.front());
  }
  for (const auto* values : {&expected_, &written_}) {
    for (const Value& one : *values) {
      // A tree takes about ten times its text.
      bytes_ += 2 * sizeof one + one.value.dump().size() * (one.value.is_structured() ? 10 : 1);
    }
  }
}

bool PodPatch::suits(const Json& pod) const {
  return std::ranges::all_of(expected_, [&](const Value& expected) {
    const Json* value = find(pod, expected.path);
    return value == nullptr ? expected.value.is_null() : equivalent(*value, expected.value);
  });
}

void PodPatch::applyTo(Json& pod) const {
  for (const auto& [path, value, position] : written_) {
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
