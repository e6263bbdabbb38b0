#include "kinds/layout.hpp"

#include <fmt/core.h>

#include "kinds/operators.hpp"
#include "manifest/limits.hpp"

namespace gangline {
namespace {

Role countRole(Workload& workload, const std::string& name, const Field& entry, const RoleLayout& layout) {
  Role role = roleOf(name, 1, "");
  role.counting.clear();
  const int usual = layout.defaultReplicas.value_or(1);
  for (const auto& path : layout.replicas) {
    const Field field = entry.at(path);
    const auto count = field.count(0, limits::replicas);
    if (!count && !layout.defaultReplicas) {
      workload.warn(
          "is absent, so it counts as 1; check the path in the config's `kinds`, or give `defaultReplicas` "
          "there",
          field.path());
    }
    role.replicas = timesCount(role.replicas, count.value_or(usual), field);
    role.counting.push_back(
        fmt::format("{} {} {}", path.last(), count ? "is" : "defaults to", count.value_or(usual)));
  }
  if (layout.replicas.empty()) {
    role.replicas = usual;
    role.counting.push_back(fmt::format("the kind has {}", role.replicas));
  }
  role.minAvailable = role.replicas;
  if (const auto least =
          layout.minAvailable ? entry.at(*layout.minAvailable).count(0, role.replicas) : std::nullopt) {
    role.minAvailable = *least;
    role.counting.push_back(fmt::format("{} is {}", layout.minAvailable->last(), *least));
  }
  if (layout.isLater) role.later = role.replicas;
  return role;
}

void readRole(Workload& workload, const std::string& name, const Field& entry, const RoleLayout& layout) {
  const Field podTemplate = entry.at(layout.podTemplate);
  if (!podTemplate && layout.isOptional) return;
  if (!podTemplate) podTemplate.fail("is required; this is where the kind is known to have its pod template");
  Role role = countRole(workload, name, entry, layout);
  PodRecipe recipe = PodRecipe::ofTemplate(podTemplate.path());
  if (layout.refine) layout.refine(workload, entry, role, recipe);
  addRole(workload, std::move(role), std::move(recipe));
}

void readRoles(Workload& workload, const RoleLayout& layout) {
  if (!layout.each) {
    readRole(workload, layout.name, workload.root(), layout);
    return;
  }
  const Field entries = workload.root().at(*layout.each);
  if (entries.json().is_array()) {
    for (const auto& entry : entries.elements()) {
      readRole(workload, entry.at(layout.nameFrom).requiredText(), entry, layout);
    }
    return;
  }
  workload.hasRolesInMapping = true;
  for (const auto& entry : entries.members()) {
    if (entry) readRole(workload, entry.key(), entry, layout);
  }
}

Workload readByLayout(Parsed object, const Layout& layout) {
  Workload workload = beginOperated(std::move(object), layout.lifetime);
  const Field root = workload.root();
  if (layout.selector) workload.gang.selectorKeys = selectorKeysOf(root.at(*layout.selector));
  for (const auto& role : layout.roles) readRoles(workload, role);
  if (workload.gang.roles.empty()) {
    const RoleLayout& first = layout.roles.front();
    root.at(first.each.value_or(first.podTemplate))
        .fail("is missing or empty, so there are no pods; add them");
  }
  if (layout.suspend) workload.gang.suspended = root.at(*layout.suspend).boolean().value_or(false);
  for (const auto& path : layout.ownGang) noteOwnGang(workload, root.at(path));
  if (layout.refine) layout.refine(workload);
  return workload;
}

}  // namespace

Kind kindByLayout(std::string apiGroup, std::string name, Layout layout) {
  Kind kind{.apiGroup = std::move(apiGroup), .name = std::move(name), .read = {}, .madeByControllers = true};
  kind.hasEnded = [types = layout.endConditions](const Json& object) { return hasCondition(object, types); };
  if (layout.suspend) kind.suspend = SuspendField{*layout.suspend};
  kind.read = [layout = std::move(layout)](Parsed object) { return readByLayout(std::move(object), layout); };
  return kind;
}

}  // namespace gangline
