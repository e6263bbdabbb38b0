#pragma once

// An operator seldom takes a pod from one template as it stands. It lays several parts of the manifest over
// each other, and adds containers of its own. Steps see the result as one pod, and a recipe says how to
// compose that pod and how to write its changes back to the manifest.

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "gangline/gang.hpp"
#include "manifest/field.hpp"

namespace gangline {

/// One part of a manifest that goes into a role's pods.
struct PodLayer {
  /// How this layer's lists merge with those of weaker layers. Mappings merge key by key, except with
  /// `replace`.
  enum class Merge { listsByPosition, listsByName, listsAppended, replace };

  FieldPath inPod;  ///< Empty for a whole template.
  FieldPath inManifest;
  Merge merge = Merge::listsByPosition;
  /// A home is a layer to which changes are written back. A changed field goes to the homes whose `inPod` is
  /// the longest prefix of the field's path.
  bool isHome = false;
  /// What the operator uses where the manifest has nothing. It is written out before the first change.
  Json fallback = {};
  /// For a value that the manifest has in another form. Such a layer can only be removed whole.
  std::function<Json(const Field&)> unpack = {};
};

struct PodRecipe {
  std::vector<PodLayer> layers;  ///< Weakest first.
  /// The operator's labels. They beat every layer.
  Json ownLabels = Json::object();
  /// The container that an engine fills in and sizes itself, if there is one.
  std::string engineContainer = {};
  /// What the operator then does to the pod, such as adding a sidecar. Steps neither see nor change it.
  std::vector<std::function<void(Json& pod)>> completions = {};

  /// A field of the manifest that beats one of the pod, but is not part of the pod that steps see. It is
  /// removed if a template or step changes the pod's field.
  struct Override {
    FieldPath inPod;
    FieldPath inManifest;
  };
  std::vector<Override> overrides = {};
  /// For a change that no layer can take: the rest of a sentence that starts with "so".
  std::string remedy = {};

  static PodRecipe ofTemplate(FieldPath path);

  /// Where the manifest has the pod template, which receives every change that has no more specific home.
  /// Without one, the weakest layer's place.
  [[nodiscard]] const FieldPath& templatePath() const;
  [[nodiscard]] FieldPath inEngineContainer(std::string_view field) const;
  /// True if one change to the pod may change the manifest in several places.
  [[nodiscard]] bool isLayered() const { return layers.size() > 1 || !layers.front().fallback.is_null(); }

  /// The field of the pod that a field of the manifest stands for, if any.
  [[nodiscard]] std::optional<FieldPath> podFieldOf(const Json& object, const FieldPath& manifestField) const;
};

/// The pod that the layers make. Its origin leads each field back to the layer that it is from.
Parsed composePod(const PodRecipe& recipe, const Field& object);

/// Changes `object` until each recipe makes the pod of its role. Throws if the manifest's fields cannot
/// express those pods.
void storePods(std::span<const PodRecipe> recipes, std::span<const Role> roles, Json& object,
               const Origin& origin);

}  // namespace gangline
