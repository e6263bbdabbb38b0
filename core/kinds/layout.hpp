#pragma once

// Kinds that plain data can describe: where their pod templates and counts are. A config declares its own
// kinds in these terms, and shipped ones start from them.

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "kinds/kinds.hpp"

namespace gangline {

/// One role, or one for each entry of a list or mapping. Paths then start at that entry.
struct RoleLayout {
  std::optional<FieldPath> each = {};
  /// With `each`, a role is named by its key in a mapping, or by `nameFrom` in a list.
  std::string name = "main";
  FieldPath nameFrom = {"name"};
  FieldPath podTemplate = {"template"};
  /// These are multiplied, and each is `defaultReplicas` where it is absent.
  std::vector<FieldPath> replicas = {};
  /// If this is empty, an absent count is taken as 1 with a warning, because the path may be wrong.
  std::optional<int> defaultReplicas = 1;
  std::optional<FieldPath> minAvailable = {};
  bool isLater = false;
  /// If true, a manifest without the template simply does not have this role.
  bool isOptional = false;
  /// Adjusts the role in ways that the fields above cannot express. May be empty.
  std::function<void(Workload&, const Field& entry, Role&, PodRecipe&)> refine = {};
};

struct Layout {
  std::vector<RoleLayout> roles;
  Lifetime lifetime = Lifetime::once;
  std::optional<FieldPath> suspend = {};
  std::optional<FieldPath> selector = {};
  /// Fields that ask the operator for a gang of its own.
  std::vector<FieldPath> ownGang = {};
  /// The types of the conditions that are true once the workload has ended.
  std::vector<std::string> endConditions = {};
  /// For what paths cannot say, once all roles are read.
  std::function<void(Workload&)> refine = {};
};

Kind kindByLayout(std::string apiGroup, std::string name, Layout layout);

/// One entry of the config's `kinds`.
Kind readDeclaredKind(const Field& entry);

}  // namespace gangline
