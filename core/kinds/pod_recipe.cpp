#include "kinds/pod_recipe.hpp"

#include <algorithm>
#include <map>
#include <memory>

#include <fmt/core.h>

#include "kinds/workload.hpp"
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
  if (layer.inPod.empty()) checkMetadata(field);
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

/// Composes the pod from the layers' values. A value of the wrong type is no error here: the pod's checks
/// refuse it later.
Json podFrom(const PodRecipe& recipe, const Values& values) {
  Json pod = Json::object();
  const auto lay = [&](const FieldPath& path, const Json& value, Merge merge) {
    if (Json* field = value.is_null() ? nullptr : reach(pod, path)) overlay(*field, value, merge);
  };
  for (std::size_t i = 0; i < values.size(); ++i) {
    lay(recipe.layers[i].inPod, values[i], recipe.layers[i].merge);
  }
  for (const auto& [key, value] : recipe.ownLabels.get_ref<const Json::object_t&>()) {
    lay(FieldPath::label(key), value, Merge::replace);
  }
  if (const std::string& name = recipe.engineContainer;
      !name.empty() && find(pod, {"spec", "containers", FieldPath::where("name", name)}) == nullptr) {
    lay({"spec", "containers", "-"}, {{"name", name}}, Merge::replace);
  }
  return pod;
}

/// The layers to which a change of the pod's `field` goes: the homes whose `inPod` is the longest prefix of
/// `field`.
std::vector<std::size_t> homesOf(const std::vector<PodLayer>& layers, const FieldPath& field) {
  std::map<std::size_t, std::vector<std::size_t>> byDepth;
  for (std::size_t i = 0; i < layers.size(); ++i) {
    if (layers[i].isHome && field.startsWith(layers[i].inPod)) {
      byDepth[layers[i].inPod.segments().size()].push_back(i);
    }
  }
  return byDepth.empty() ? std::vector<std::size_t>() : byDepth.rbegin()->second;
}

/// Where the manifest has the pod's `field`, or else would have it.
FieldPath sourceOf(const std::vector<PodLayer>& layers, const Values& values, const FieldPath& field) {
  for (std::size_t i = layers.size(); i-- > 0;) {
    const PodLayer& layer = layers[i];
    if (!field.startsWith(layer.inPod) || values[i].is_null()) continue;
    const FieldPath inner = field.after(layer.inPod);
    if (find(values[i], inner) == nullptr) continue;
    return layer.unpack ? layer.inManifest : layer.inManifest / inner;
  }
  const auto homes = homesOf(layers, field);
  if (homes.empty()) return layers.front().inManifest;
  const PodLayer& home = layers[homes.back()];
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

/// Takes the pod's `field` out of a layer, or else the whole layer.
void eraseFrom(const PodLayer& layer, const FieldPath& field, Json& object, const Origin& origin) {
  if (!field.startsWith(layer.inPod)) {
    if (layer.inPod.startsWith(field)) erase(object, layer.inManifest);
    return;
  }
  const FieldPath inner = field.after(layer.inPod);
  if (layer.unpack && find(valueOf(layer, Field(object, origin)), inner) == nullptr) return;
  erase(object, layer.unpack || layer.merge == Merge::replace ? layer.inManifest : layer.inManifest / inner);
}

void writeTo(const PodLayer& home, const FieldPath& field, const Json* wanted, Json& object) {
  if (!home.fallback.is_null() && find(object, home.inManifest) == nullptr) {
    assign(object, home.inManifest, home.fallback);
  }
  const FieldPath path = home.inManifest / field.after(home.inPod);
  if (wanted == nullptr) {
    erase(object, path);
  } else if (Json* target = reach(object, path)) {
    *target = *wanted;
  }
}

/// Writes `field` to its homes, and erases it from each layer that would override it or merge into it. If
/// `wanted` is nullptr, the field is erased from all layers.
void storeField(const PodRecipe& recipe, const FieldPath& field, const Json* wanted, Json& object,
                const Origin& origin) {
  const auto homes = homesOf(recipe.layers, field);
  if (homes.empty()) return;
  const bool hidesWeakerLayers = wanted != nullptr && !wanted->is_array();  // Lists would be merged.
  for (std::size_t i = 0; i < recipe.layers.size(); ++i) {
    if (std::ranges::count(homes, i) > 0) {
      writeTo(recipe.layers[i], field, wanted, object);
    } else if (i > homes.back() || !hidesWeakerLayers) {
      eraseFrom(recipe.layers[i], field, object, origin);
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

const FieldPath& PodRecipe::templatePath() const {
  const auto homes = homesOf(layers, {});
  return (homes.empty() ? layers.front() : layers[homes.back()]).inManifest;
}

FieldPath PodRecipe::inEngineContainer(std::string_view field) const {
  return {"spec", "containers", FieldPath::where("name", engineContainer), std::string(field)};
}

std::optional<FieldPath> PodRecipe::podFieldOf(const Json& object, const FieldPath& manifestField) const {
  const FieldPath field = byPositions(object, manifestField);
  for (const auto& layer : layers) {
    if (field.startsWith(byPositions(object, layer.inManifest))) {
      return layer.inPod / manifestField.after(layer.inManifest);
    }
  }
  return std::nullopt;
}

Parsed composePod(const PodRecipe& recipe, const Field& object) {
  Values values = valuesOf(recipe, object);
  Parsed pod{podFrom(recipe, values), object.origin()};
  pod.origin = pod.origin.via([layers = recipe.layers, values = std::move(values)](const FieldPath& field) {
    return sourceOf(layers, values, field);
  });
  return pod;
}

void storePods(std::span<const PodRecipe> recipes, std::span<const Role> roles, Json& object,
               const Origin& origin) {
  std::vector<Json> wanted;
  for (std::size_t i = 0; i < recipes.size(); ++i) {
    const Json given = podFrom(recipes[i], valuesOf(recipes[i], Field(object, origin)));
    wanted.push_back(withFirstContainerOf(given, roles[i].pods.front()));
    for (const auto& [inPod, inManifest] : recipes[i].overrides) {
      const Json* before = find(given, inPod);
      const Json* after = find(wanted.back(), inPod);
      if (after != nullptr && (before == nullptr || !equivalent(*before, *after))) erase(object, inManifest);
    }
  }
  // Erasing from a layer may take more than was meant, or from another role. The next round puts that back,
  // and the last proves the result.
  constexpr int mostRounds = 4;
  for (int round = 1;; ++round) {
    bool isSettled = true;
    for (std::size_t i = 0; i < recipes.size(); ++i) {
      const auto field = storePod(recipes[i], wanted[i], object, origin);
      if (field && round == mostRounds) {
        const std::string& remedy = recipes[i].remedy;
        throw origin.error(fmt::format("its operator decides {} of role {}, so {}", field->display(),
                                       roles[i].name,
                                       remedy.empty() ? "no template or step can change it" : remedy));
      }
      isSettled = isSettled && !field;
    }
    if (isSettled) return;
  }
}

}  // namespace gangline
