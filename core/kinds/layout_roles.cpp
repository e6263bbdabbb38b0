// A layout's roles: their counts, and how their pods are put together.

#include <algorithm>

#include <fmt/core.h>

#include "kinds/layout.hpp"
#include "kinds/operators.hpp"
#include "manifest/limits.hpp"
#include "manifest/text.hpp"
#include "manifest/tree.hpp"

namespace gangline {
namespace {

/// A manifest may leave a count out, but then its parent is there.
void noteAbsentCount(Workload& workload, const Field& count) {
  const char* advice = "check the path in the config's `kinds`, or give `defaultReplicas` there";
  const Field parent = workload.root().at(count.path().parent());
  if (!parent) count.fail(fmt::format("matches nothing; {}", advice));
  workload.warn(fmt::format("is absent, so it counts as 1; {}", advice), count.path());
}

void countReplicas(Workload& workload, Role& role, const Scope& scope, const RoleLayout& layout) {
  const int usual = layout.defaultReplicas.value_or(1);
  for (const auto& path : layout.replicas) {
    const Field field = scope.at(path);
    const auto count = field.count(0, limits::replicas);
    if (!count && !layout.defaultReplicas) noteAbsentCount(workload, field);
    role.replicas = timesCount(role.replicas, count.value_or(usual), field);
    role.counting.push_back(
        fmt::format("{} {} {}", path.last(), count ? "is" : "defaults to", count.value_or(usual)));
  }
  if (layout.replicas.empty()) {
    role.replicas = usual;
    role.counting.push_back(fmt::format("the kind has {}", role.replicas));
  }
}

void countMinimum(Workload& workload, Role& role, const Scope& scope, const RoleLayout& layout) {
  role.minAvailable = role.replicas;
  const auto lower = [&](std::optional<int> least, const std::string& source) {
    if (!least || *least > role.minAvailable) return;
    role.minAvailable = *least;
    role.counting.push_back(fmt::format("{} is {}", source, *least));
  };
  lower(layout.fixedMinimum, "the kind's minimum");
  if (!layout.defaultMinAvailable.empty() && !(layout.minAvailable && scope.at(*layout.minAvailable))) {
    int product = 1;
    for (const FieldPath& path : layout.defaultMinAvailable) {
      product = timesCount(product, scope.at(path).count(0, limits::replicas).value_or(0), scope.at(path));
    }
    if (product > 0) lower(product, "its default minimum");
  }
  if (const auto& path = layout.minAvailable) lower(scope.at(*path).count(0, role.replicas), path->last());
  if (const auto& path = layout.scalesDownTo) {
    const auto least = scope.at(*path).count(0, limits::replicas);
    if (least && *least < role.replicas) workload.gang.elastic = true;
    lower(least, path->last());
  }
}

Role countRole(Workload& workload, const std::string& name, const Scope& scope, const RoleLayout& layout) {
  Role role = roleOf(name, 1, "");
  role.counting.clear();
  countReplicas(workload, role, scope, layout);
  countMinimum(workload, role, scope, layout);
  if (layout.isLater || layout.isLaterIf.evidenceIn(scope)) {
    role.later = role.replicas;
    if (!layout.isLater) role.counting.emplace_back("it comes once others are ready");
    if (!layout.laterBecause.empty()) workload.laterBecause = layout.laterBecause;
  }
  if (layout.times) multiplyRole(role, scope.at(*layout.times));
  if (layout.succeeded) {
    workload.completions[workload.gang.roles.size()] = {
        role.replicas, scope.at(*layout.succeeded).count(0, INT32_MAX).value_or(0)};
  }
  return role;
}

PodRecipe layersOf(const Scope& scope, const RoleLayout& layout) {
  const auto home = [&](FieldPath inPod, const FieldPath& path) {
    return PodLayer{.inPod = std::move(inPod), .inManifest = scope.at(path).path(), .isHome = true};
  };
  if (const auto& bare = layout.barePod) {
    return {{home({"spec"}, bare->spec), home({"metadata", "labels"}, bare->labels),
             home({"metadata", "annotations"}, bare->annotations)}};
  }
  PodRecipe recipe{{home({}, layout.podTemplate)}};
  recipe.layers.front().fallback = layout.defaultTemplate;
  // A template may have only labels or tolerations, and leave the containers to the operator.
  const FieldPath containers = {"spec", "containers"};
  if (const Json* usual = find(layout.defaultTemplate, containers);
      usual != nullptr && scope.at(layout.podTemplate) && !scope.at(layout.podTemplate / containers)) {
    recipe.layers.push_back(home(containers, layout.podTemplate / containers));
    recipe.layers.back().fallback = *usual;
  }
  return recipe;
}

PodRecipe recipeOf(const Role& role, const Scope& scope, const RoleLayout& layout, const Layout& kind) {
  PodRecipe recipe = layersOf(scope, layout);
  if (kind.defaultSchedulerName) {
    recipe.layers.insert(recipe.layers.begin(), {{"spec", "schedulerName"}, *kind.defaultSchedulerName});
  }
  if (kind.schedulerName) {
    recipe.layers.push_back({.inPod = {"spec", "schedulerName"},
                             .inManifest = *kind.schedulerName,
                             .isHome = true,
                             .fallback = "default-scheduler"});
  }
  for (const auto& [key, value] : layout.operatorLabels) {
    recipe.ownLabels[key] = value == "$name" ? role.name : value;
  }
  for (const auto& [name, resources, when] : layout.operatorInitContainers) {
    if (!when || when->evidenceIn(scope)) addOperatorsContainer(recipe, "initContainers", name, resources);
  }
  return recipe;
}

/// Each role's pods need a label of their own.
void noteSharedMetadata(Workload& workload, PodRecipe& recipe) {
  for (PodRecipe& other : workload.operated) {
    for (const PodLayer& layer : recipe.layers) {
      if (!layer.inPod.startsWith({"metadata"}) ||
          std::ranges::count(other.layers, layer.inManifest, &PodLayer::inManifest) == 0)
        continue;
      other.remedy = recipe.remedy = fmt::format(
          "its roles cannot differ there, since they share {}; create it unrendered where the webhook "
          "watches",
          layer.inManifest.display());
    }
  }
}

void readRole(Workload& workload, const std::string& name, const Field& entry, const RoleLayout& general,
              const Layout& kind) {
  const auto special = general.byName.find(lowerCase(name));
  const RoleLayout& layout = special != general.byName.end() ? *special->second : general;
  const Scope scope{workload.root(), entry};
  const Field pod = scope.at(layout.barePod ? layout.barePod->spec : layout.podTemplate);
  if (!pod && layout.isOptional) return;
  if (!pod && layout.defaultTemplate.is_null()) {
    pod.fail(fmt::format("is required; this is where the kind is known to have its pod {}",
                         layout.barePod ? "spec" : "template"));
  }
  Role role = countRole(workload, name, scope, layout);
  PodRecipe recipe = recipeOf(role, scope, layout, kind);
  for (const FieldPath& path : layout.unevaluated) {
    if (const Field field = scope.at(path); !isBlank(field.json())) {
      workload.unevaluated.push_back(field.path().display());
    }
  }
  if (layout.barePod) noteSharedMetadata(workload, recipe);
  if (layout.refine) layout.refine(workload, entry, role, recipe);
  addRole(workload, std::move(role), std::move(recipe));
}

}  // namespace

void readRoles(Workload& workload, const RoleLayout& role, const Layout& layout) {
  if (!role.each) {
    readRole(workload, role.name, workload.root(), role, layout);
    return;
  }
  const Field entries = workload.root().at(*role.each);
  if (entries.json().is_array()) {
    for (const auto& entry : entries.elements()) {
      const Field name = entry.at(role.nameFrom);
      const bool isUnnamed = name.text().empty() && !role.defaultName.empty();
      readRole(workload, isUnnamed ? role.defaultName : name.requiredText(), entry, role, layout);
    }
    return;
  }
  workload.hasRolesInMapping = true;
  for (const auto& entry : entries.members()) {
    if (entry) readRole(workload, entry.key(), entry, role, layout);
  }
}

}  // namespace gangline
