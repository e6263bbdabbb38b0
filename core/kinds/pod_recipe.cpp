#include "kinds/pod_recipe.hpp"

#include <algorithm>
#include <memory>
#include <ranges>

#include <fmt/core.h>

#include "manifest/differences.hpp"
#include "manifest/tree.hpp"

namespace gangline {
namespace {

using Merge = PodLayer::Merge;

void overlay(Json& base, const Json& over, Merge merge);

void overlayList(Json& base, const Json& over, Merge merge) {
  const auto isNamed = [](const Json& element) { return child(element, "name") != nullptr; };
  const bool byName =
      merge == Merge::listsByName && std::ranges::all_of(base, isNamed) && std::ranges::all_of(over, isNamed);
  for (std::size_t i = 0; i < over.size(); ++i) {
    Json* partner = nullptr;
    if (byName) {
      partner = child(base, FieldPath::where("name", plainText(over[i]["name"])));
    } else if (merge != Merge::listsAppended && i < base.size()) {
      partner = &base[i];
    }
    if (partner == nullptr) {
      base.push_back(over[i]);
    } else if (partner->is_object()) {  // Flink keeps the base's plain elements.
      overlay(*partner, over[i], merge);
    }
  }
}

void overlay(Json& base, const Json& over, Merge merge) {
  if (merge == Merge::replace || !over.is_structured() || base.type() != over.type()) {
    base = over;
  } else if (over.is_array()) {
    overlayList(base, over, merge);
  } else {
    for (const auto& [key, value] : over.get_ref<const Json::object_t&>()) {
      if (!value.is_null()) overlay(member(base, key), value, merge);
    }
  }
}

Json valueOf(const PodLayer& layer, const Field& object) {
  const Field field = object.at(layer.inManifest);
  if (!field) return layer.fallback;
  if (layer.inPod.empty()) field.requireMapping();
  if (layer.merge == Merge::listsAppended && !layer.unpack) static_cast<void>(field.elements());
  return layer.unpack ? layer.unpack(field) : field.json();
}

/// The layers' values, in order.
using Values = std::vector<Json>;

Values valuesOf(const PodRecipe& recipe, const Field& object) {
  Values values;
  values.reserve(recipe.layers.size());
  for (const auto& layer : recipe.layers) values.push_back(valueOf(layer, object));
  return values;
}

/// Where something of another type is in the way, the pod is left for its checks to refuse.
Json podFrom(const PodRecipe& recipe, const Values& values) {
  Json pod = Json::object();
  const auto lay = [&](const FieldPath& path, const Json& value, Merge merge) {
    if (Json* field = value.is_null() ? nullptr : reach(pod, path)) overlay(*field, value, merge);
  };
  for (std::size_t i = 0; i < values.size(); ++i)
    lay(recipe.layers[i].inPod, values[i], recipe.layers[i].merge);
  for (const auto& [key, value] : recipe.ownLabels.get_ref<const Json::object_t&>()) {
    lay(FieldPath::label(key), value, Merge::replace);
  }
  if (const std::string& name = recipe.engineContainer;
      !name.empty() && find(pod, {"spec", "containers", FieldPath::where("name", name)}) == nullptr) {
    lay({"spec", "containers", "-"}, {{"name", name}}, Merge::replace);
  }
  return pod;
}

/// Where a change of the pod's `field` goes.
std::vector<const PodLayer*> homesOf(const std::vector<PodLayer>& layers, const FieldPath& field) {
  std::vector<const PodLayer*> homes;
  for (const auto& layer : layers) {
    if (!layer.isHome || !field.startsWith(layer.inPod)) continue;
    if (!homes.empty() && !layer.inPod.startsWith(homes.front()->inPod)) continue;
    if (!homes.empty() && layer.inPod != homes.front()->inPod) homes.clear();
    homes.push_back(&layer);
  }
  return homes;
}

/// Where the manifest has the pod's `field`, or else would have it.
FieldPath sourceOf(const std::vector<PodLayer>& layers, const Values& values, const FieldPath& field) {
  for (std::size_t i = layers.size(); i-- > 0;) {
    const PodLayer& layer = layers[i];
    if (!field.startsWith(layer.inPod) || values[i].is_null()) continue;
    const FieldPath inner = field.after(layer.inPod);
    if (find(values[i], inner) != nullptr) return layer.unpack ? layer.inManifest : layer.inManifest / inner;
  }
  const PodLayer& home = *homesOf(layers, field).back();
  return home.inManifest / field.after(home.inPod);
}

/// Lists are written whole, since each operator merges them in its own way.
FieldPath upToFirstList(const FieldPath& field, const Json& pod) {
  FieldPath outer;
  for (const auto& segment : field.segments()) {
    if (const Json* value = find(pod, outer); value != nullptr && value->is_array()) break;
    outer = outer / segment;
  }
  return outer;
}

void eraseFrom(const PodLayer& layer, const FieldPath& field, Json& object) {
  const bool isWithin = field.startsWith(layer.inPod);
  if (!isWithin && !layer.inPod.startsWith(field)) return;
  if (!isWithin || layer.merge == Merge::replace || layer.unpack) {
    erase(object, layer.inManifest);
  } else {
    erase(object, layer.inManifest / field.after(layer.inPod));
  }
}

/// Takes `field` out of each layer that would spoil it, and gives it to its homes. `wanted` may be nullptr.
void storeField(const PodRecipe& recipe, const FieldPath& field, const Json* wanted, Json& object,
                const Origin& origin) {
  const auto homes = homesOf(recipe.layers, field);
  const bool hidesWeaker = wanted != nullptr && !wanted->is_array();
  for (const auto& layer : recipe.layers) {
    const bool isHome = std::ranges::count(homes, &layer) > 0;
    if (wanted != nullptr && (isHome || (hidesWeaker && &layer < homes.back()))) continue;
    const bool spares = layer.unpack && field.startsWith(layer.inPod) &&
                        find(valueOf(layer, Field(object, origin)), field.after(layer.inPod)) == nullptr;
    if (!spares) eraseFrom(layer, field, object);
  }
  for (const PodLayer* home : homes) {
    if (!home->fallback.is_null() && find(object, home->inManifest) == nullptr) {
      assign(object, home->inManifest, home->fallback);
    }
    const FieldPath path = home->inManifest / field.after(home->inPod);
    if (wanted == nullptr) {
      erase(object, path);
    } else if (Json* target = reach(object, path)) {
      *target = *wanted;
    }
  }
}

/// Operators take the first container for their own, and a strategic merge puts new ones first.
Json withFirstContainerOf(const Json& given, Json pod) {
  const FieldPath path = {"spec", "containers"};
  const std::string_view first = textAt(given, path / "0" / "name");
  if (Json* list = find(pod, path); list != nullptr && list->is_array()) {
    std::ranges::stable_partition(list->get_ref<Json::array_t&>(), [&](const Json& container) {
      return textAt(container, {"name"}) == first;
    });
  }
  return pod;
}

/// Returns one of the fields that were not yet as wanted, if there were any.
std::optional<FieldPath> storePod(const PodRecipe& recipe, const Json& wanted, Json& object,
                                  const Origin& origin) {
  const Json now = podFrom(recipe, valuesOf(recipe, Field(object, origin)));
  const auto isNothing = [](const Json* value) {
    return value == nullptr || (value->is_structured() && value->empty());
  };
  std::optional<FieldPath> last;
  for (const auto& change : differences(now, wanted)) {
    FieldPath field = upToFirstList(change.path, wanted);
    const bool isIdle = field == change.path && isNothing(change.before) && isNothing(change.after);
    if (isIdle || field == last) continue;
    storeField(recipe, field, find(wanted, field), object, origin);
    last = std::move(field);
  }
  return last;
}

}  // namespace

PodRecipe PodRecipe::ofTemplate(FieldPath path) {
  return {{{.inPod = {}, .inManifest = std::move(path), .isHome = true}}};
}

std::optional<FieldPath> PodRecipe::podFieldOf(const Json& object, const FieldPath& manifestField) const {
  const FieldPath field = byPositions(object, manifestField);
  for (const auto& layer : layers) {
    if (field.startsWith(byPositions(object, layer.inManifest)))
      return layer.inPod / manifestField.after(layer.inManifest);
  }
  return std::nullopt;
}

Parsed composePod(const PodRecipe& recipe, const Field& object) {
  Values values = valuesOf(recipe, object);
  Parsed pod{podFrom(recipe, values), object.origin()};
  pod.origin.detour = std::make_shared<const Origin::Detour>(
      [layers = recipe.layers, values = std::move(values), start = pod.origin.path](const FieldPath& field) {
        return start / sourceOf(layers, values, field.after(start));
      });
  return pod;
}

void storePods(std::span<const PodRecipe> recipes, std::span<const Role> roles, Json& object,
               const Origin& origin) {
  std::vector<Json> wanted;
  for (std::size_t i = 0; i < recipes.size(); ++i) {
    const Json given = podFrom(recipes[i], valuesOf(recipes[i], Field(object, origin)));
    wanted.push_back(withFirstContainerOf(given, roles[i].pods.front()));
  }
  // Erasing from a layer may take more than was meant, or from another role. The next round puts that back,
  // and the last proves the result.
  constexpr int mostRounds = 4;
  for (int round = 1;; ++round) {
    bool isSettled = true;
    for (std::size_t i = 0; i < recipes.size(); ++i) {
      const auto field = storePod(recipes[i], wanted[i], object, origin);
      if (field && round == mostRounds) {
        throw origin.error(
            fmt::format("its operator decides {} of role {}, so no template or step can change it",
                        field->display(), roles[i].name));
      }
      isSettled = isSettled && !field;
    }
    if (isSettled) return;
  }
}

}  // namespace gangline
