#include "manifest/strategic_merge.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/core.h>

#include "manifest/tree.hpp"

namespace gangline {
namespace {

constexpr std::string_view orderDirective = "$setElementOrder/";
constexpr std::string_view deleteDirective = "$deleteFromPrimitiveList/";

/// The `patchMergeKey` tags of k8s.io/api, core/v1. In a pod, lists of the same name always have the same
/// merge key, so the name is enough to look it up.
constexpr std::array<std::pair<std::string_view, std::string_view>, 14> mergeKeys = {{
    {"containers", "name"},
    {"env", "name"},
    {"ephemeralContainers", "name"},
    {"hostAliases", "ip"},
    {"imagePullSecrets", "name"},
    {"initContainers", "name"},
    {"ownerReferences", "uid"},
    {"ports", "containerPort"},
    {"resourceClaims", "name"},
    {"schedulingGates", "name"},
    {"topologySpreadConstraints", "topologyKey"},
    {"volumeDevices", "devicePath"},
    {"volumeMounts", "mountPath"},
    {"volumes", "name"},
}};

bool isMerged(std::string_view field) { return !mergeKey(field).empty() || field == "finalizers"; }

/// A list's elements are told apart by their merge key, or by themselves if there is none.
const Json& identity(const Json& element, std::string_view key) {
  const Json* value = key.empty() ? nullptr : child(element, key);
  return value != nullptr ? *value : element;
}
const Json& identity(Json&& element, std::string_view key) = delete;

std::size_t indexIn(const Json& list, const Json& element, std::string_view key) {
  const auto same = [&](const Json& other) { return identity(other, key) == identity(element, key); };
  return static_cast<std::size_t>(std::ranges::find_if(list, same) - list.begin());
}

/// Orders a merged list as kubectl does. The patch's elements keep the patch's order. An element that only
/// the original has goes before the next patch element only if the original had both in that order. So new
/// elements come first.
Json inKubectlOrder(Json merged, const Json& patchOrder, const Json& original, std::string_view key) {
  Json::array_t patched;
  Json::array_t untouched;
  for (auto& element : merged) {
    (indexIn(patchOrder, element, key) < patchOrder.size() ? patched : untouched)
        .push_back(std::move(element));
  }
  std::ranges::stable_sort(patched, {},
                           [&](const Json& element) { return indexIn(patchOrder, element, key); });
  std::ranges::stable_sort(untouched, {},
                           [&](const Json& element) { return indexIn(original, element, key); });
  Json result = Json::array();
  auto next = untouched.begin();
  for (auto& element : patched) {
    const std::size_t index = indexIn(original, element, key);
    for (; next != untouched.end() && index < original.size() && indexIn(original, *next, key) < index;
         ++next) {
      result.push_back(std::move(*next));
    }
    result.push_back(std::move(element));
  }
  for (; next != untouched.end(); ++next) result.push_back(std::move(*next));
  return result;
}

std::string directiveOf(const Field& patch) {
  return patch.json().is_object() ? patch["$patch"].choice({"delete", "replace"}) : "";
}

void mergeMapping(Json& target, const Field& patch);

void mergeList(Json& list, const Field& patch, const Field& explicitOrder) {
  const std::string_view key = mergeKey(patch.key());
  if (!list.is_array()) list = Json::array();
  std::vector<Field> additions;
  bool replace = false;
  for (const auto& element : patch.elements()) {
    const std::string directive = directiveOf(element);
    replace = replace || directive == "replace";
    if (directive != "replace" && !key.empty() && !element[key]) {
      element.fail(fmt::format("has no `{}`, by which this list is merged; add it", key));
    }
    if (directive.empty()) additions.push_back(element);
    if (directive != "delete") continue;
    std::erase_if(list.get_ref<Json::array_t&>(),
                  [&](const Json& old) { return identity(old, key) == identity(element.json(), key); });
  }
  if (replace) list.clear();

  const Json original = list;
  Json patchOrder = Json::array();
  for (const auto& element : explicitOrder ? explicitOrder.elements() : additions) {
    patchOrder.push_back(element.json());
  }
  for (const auto& element : additions) {
    const std::size_t index = indexIn(list, element.json(), key);
    if (index == list.size()) list.push_back(key.empty() ? element.json() : Json::object());
    if (!key.empty()) mergeMapping(list[index], element);
  }
  list = inKubectlOrder(std::move(list), patchOrder, original, key);
}

void retainKeys(Json& target, const Field& retained) {
  const auto keys = retained.texts();
  eraseKeysIf(target, {}, [&](const std::string& key) { return std::ranges::count(keys, key) == 0; });
}

void applyDirective(Json& target, const Field& patch, const Field& directive) {
  const std::string_view name = directive.key();
  const std::string_view field = name.substr(name.find('/') + 1);
  Json* list = child(target, field);
  if (name.starts_with(orderDirective)) {
    if (list != nullptr && !patch[field]) mergeList(*list, patch[field], directive);
  } else if (name.starts_with(deleteDirective)) {
    for (const auto& element : directive.elements()) {
      if (list != nullptr && list->is_array()) std::erase(list->get_ref<Json::array_t&>(), element.json());
    }
  } else if (name == "$retainKeys") {
    retainKeys(target, directive);
  } else if (name != "$patch") {
    directive.fail(
        "unknown directive; use $patch, $retainKeys, $setElementOrder or $deleteFromPrimitiveList");
  }
}

void mergeMapping(Json& target, const Field& patch) {
  const std::string directive = directiveOf(patch);
  if (!target.is_object() || !directive.empty()) target = Json::object();
  if (directive == "delete") return;
  for (const auto& field : patch.members()) {
    const std::string_view key = field.key();
    if (key.starts_with('$')) {
      applyDirective(target, patch, field);
    } else if (!field) {
      erase(target, key);
    } else if (isMerged(key) && field.json().is_array()) {
      mergeList(member(target, key), field, patch[fmt::format("{}{}", orderDirective, key)]);
    } else if (!field.json().is_object()) {
      member(target, key) = field.json();
    } else if (child(target, key) != nullptr || directiveOf(field) != "delete") {
      mergeMapping(member(target, key), field);
    }
  }
}

}  // namespace

std::string_view mergeKey(std::string_view field) {
  const auto* found = std::ranges::find(mergeKeys, field, &decltype(mergeKeys)::value_type::first);
  return found == mergeKeys.end() ? "" : found->second;
}

void strategicMerge(Json& pod, const Field& patch) { mergeMapping(pod, patch); }

}  // namespace gangline
