#include "capacity/matching.hpp"

#include <algorithm>

#include "manifest/text.hpp"
#include "manifest/tree.hpp"

namespace gangline {
namespace {

/// Evaluates the operators `Gt` and `Lt`.
bool satisfiesBound(std::string_view value, std::string_view operation, std::string_view bound) {
  const auto left = parseNumber<std::int64_t>(value);
  const auto right = parseNumber<std::int64_t>(bound);
  return left && right && ((operation == "Gt" && *left > *right) || (operation == "Lt" && *left < *right));
}

Taint readTaint(const Json& from) {
  return {std::string(textAt(from, {"key"})), std::string(textAt(from, {"value"})),
          std::string(textAt(from, {"effect"}))};
}

}  // namespace

Labels readLabels(const Json* map) {
  Labels labels;
  if (map == nullptr || !map->is_object()) return labels;
  for (const auto& [key, value] : map->get_ref<const Json::object_t&>()) {
    labels[key] = value.is_null() ? "" : plainText(value);
  }
  return labels;
}

Labels labelsOf(const Json& object) { return readLabels(find(object, {"metadata", "labels"})); }

std::optional<int> priorityOf(const Json& pod) { return intAt(pod, {"spec", "priority"}); }

bool Requirement::isMetBy(const Labels& labels) const {
  const auto label = labels.find(key);
  if (label == labels.end()) return operation == "NotIn" || operation == "DoesNotExist";
  const bool isListed = std::ranges::find(values, label->second) != values.end();
  if (operation == "In") return isListed;
  if (operation == "NotIn") return !isListed;
  return operation == "Exists" ||
         (values.size() == 1 && satisfiesBound(label->second, operation, values.front()));
}

std::vector<Requirement> readRequirements(const Json& list) {
  std::vector<Requirement> requirements;
  for (const Json& entry : list) {
    Requirement& one = requirements.emplace_back(
        Requirement{std::string(textAt(entry, {"key"})), std::string(textAt(entry, {"operator"})), {}});
    for (const Json& value : listAt(entry, {"values"})) one.values.push_back(plainText(value));
  }
  return requirements;
}

std::vector<Requirement> requirementsFor(const Labels& labels) {
  std::vector<Requirement> requirements;
  for (const auto& [key, value] : labels) requirements.push_back({key, "In", {value}});
  return requirements;
}

std::optional<std::vector<Requirement>> readSelector(const Json* selector) {
  if (selector == nullptr || !selector->is_object()) return std::nullopt;
  std::vector<Requirement> requirements = readRequirements(listAt(*selector, {"matchExpressions"}));
  std::ranges::move(requirementsFor(readLabels(child(*selector, "matchLabels"))),
                    std::back_inserter(requirements));
  return requirements;
}

bool areMetBy(const std::vector<Requirement>& requirements, const Labels& labels) {
  return std::ranges::all_of(requirements, [&](const Requirement& one) { return one.isMetBy(labels); });
}

std::vector<Taint> readTaints(const Json& list) {
  std::vector<Taint> taints;
  std::ranges::transform(list, std::back_inserter(taints), readTaint);
  std::erase_if(taints, [](const Taint& taint) { return taint.effect == "PreferNoSchedule"; });
  return taints;
}

bool Toleration::tolerates(const Taint& taint) const {
  if ((!effect.empty() && effect != taint.effect) || (!key.empty() && key != taint.key)) return false;
  if (operation.empty() || operation == "Equal") return value == taint.value;
  return operation == "Exists" || satisfiesBound(taint.value, operation, value);
}

std::vector<Toleration> readTolerations(const Json& list) {
  std::vector<Toleration> tolerations;
  for (const Json& entry : list) {
    tolerations.push_back({readTaint(entry), std::string(textAt(entry, {"operator"}))});
  }
  return tolerations;
}

}  // namespace gangline
