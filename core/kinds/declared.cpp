// The config's `kinds`.

#include <algorithm>

#include <fmt/core.h>

#include "gangline/names.hpp"
#include "kinds/layout.hpp"
#include "manifest/limits.hpp"
#include "manifest/object_id.hpp"
#include "manifest/text.hpp"

namespace gangline {
namespace {

FieldPath readDottedPath(const Field& field) {
  auto path = FieldPath::fromDisplay(field.requiredText());
  if (!path || path->segments().size() > limits::nesting / 2) {
    field.fail(fmt::format("{} is not the path of a field; write it like spec.tasks[0].template",
                           inQuotes(field.text())));
  }
  return std::move(*path);
}

std::optional<FieldPath> readOptionalPath(const Field& field) {
  return field ? std::optional(readDottedPath(field)) : std::nullopt;
}

/// One path, or a list of them.
std::vector<FieldPath> readDottedPaths(const Field& field) {
  if (field && !field.json().is_array()) return {readDottedPath(field)};
  std::vector<FieldPath> paths;
  for (const auto& element : field.elements()) paths.push_back(readDottedPath(element));
  return paths;
}

RoleLayout readRoleLayout(const Field& field) {
  field.allowOnly({"name", "each", "nameFrom", "template", "replicas", "defaultReplicas", "minAvailable",
                   "later", "optional"});
  if (field["each"] && field["name"]) {
    field["name"].fail("with `each`, the entries name the roles; remove it, or use `nameFrom`");
  }
  if (!field["each"] && field["nameFrom"]) field["nameFrom"].fail("is only for `each`; use `name`");
  if (field["replicas"].json().is_number()) {
    field["replicas"].fail("must be the path of a field; for a fixed count, use `defaultReplicas`");
  }
  RoleLayout role{.each = readOptionalPath(field["each"]),
                  .podTemplate = readDottedPath(field["template"]),
                  .replicas = readDottedPaths(field["replicas"]),
                  .defaultReplicas = field["defaultReplicas"].count(0, limits::replicas),
                  .minAvailable = readOptionalPath(field["minAvailable"]),
                  .isLater = field["later"].boolean().value_or(false),
                  .isOptional = field["optional"].boolean().value_or(false)};
  if (std::string name = readDnsLabel(field["name"]); !name.empty()) role.name = std::move(name);
  if (field["nameFrom"]) role.nameFrom = readDottedPath(field["nameFrom"]);
  return role;
}

bool isCustomKind(const ObjectId& id) {
  const std::string_view group = id.apiGroup;
  const bool isKind =
      !id.kind.empty() && id.kind.front() >= 'A' && id.kind.front() <= 'Z' && isLabelValue(id.kind);
  const std::string_view first = group.substr(0, group.find('.'));
  const bool hasVersion =
      first == "v1" || first == "v2" || first.find("1alpha") != npos || first.find("1beta") != npos;
  // A custom resource's group has a dot, which those of Kubernetes' own workloads have not.
  return isKind && id.name.empty() && isDnsSubdomain(group) && first != group && !hasVersion &&
         group != "gangline.dev";
}

}  // namespace

Kind readDeclaredKind(const Field& entry) {
  ObjectId id = ObjectId::fromReference(entry.key() + "/", "");
  if (!isCustomKind(id)) {
    entry.fail(
        "must name a custom resource as KIND.GROUP, with its manifests' `kind` and no version, such as "
        "XGBoostJob.kubeflow.org");
  }
  entry.allowOnly({"roles", "lifetime", "suspend", "selector", "conflicts", "endConditions"});
  Layout layout{.roles = {},
                .suspend = readOptionalPath(entry["suspend"]),
                .selector = readOptionalPath(entry["selector"]),
                .ownGang = readDottedPaths(entry["conflicts"]),
                .endConditions = entry["endConditions"].texts()};
  if (entry["lifetime"].choice({"once", "service"}) == "service") layout.lifetime = Lifetime::service;
  for (const auto& role : entry["roles"].elements()) layout.roles.push_back(readRoleLayout(role));
  if (std::ranges::all_of(layout.roles, &RoleLayout::isLater)) {
    entry["roles"].fail("needs at least one role that is not `later`; add one");
  }
  return kindByLayout(std::move(id.apiGroup), std::move(id.kind), std::move(layout));
}

}  // namespace gangline
