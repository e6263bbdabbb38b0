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
  /// Without it that is 1, and worth a warning: the path may be wrong.
  std::optional<int> defaultReplicas = 1;
  std::optional<FieldPath> minAvailable = {};
  bool isLater = false;
  /// An absent template then means that there is no such role.
  bool isOptional = false;
  /// For what only code can say. May be empty.
  std::function<void(Workload&, const Field& entry, Role&, PodRecipe&)> refine = {};
};

struct Layout {
  std::vector<RoleLayout> roles;
  Lifetime lifetime = Lifetime::once;
  std::optional<FieldPath> suspend = {};
  std::optional<FieldPath> selector = {};
  /// Fields that ask the operator for a gang of its own.
  std::vector<FieldPath> ownGang = {};
  /// The types of the conditions that are true once it has run to its end.
  std::vector<std::string> endConditions = {};
};

Kind kindByLayout(std::string apiGroup, std::string name, Layout layout);

/// One entry of the config's `kinds`.
Kind readDeclaredKind(const Field& entry);

}  // namespace gangline
