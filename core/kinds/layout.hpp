#pragma once

// Kinds that plain data can describe: where their pod templates and counts are. docs/kinds.md describes each
// field as a key of the config's `kinds`.

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kinds/condition.hpp"
#include "kinds/embedding.hpp"
#include "kinds/kinds.hpp"

namespace gangline {

/// One role, or one for each entry of a list or mapping. Paths then start at that entry.
struct RoleLayout {
  /// For a kind that has a pod's parts in fields of their own.
  struct BarePod {
    FieldPath spec;
    FieldPath labels;
    FieldPath annotations;
  };

  struct InitContainer {
    std::string name;
    Json resources;
    std::optional<Condition> when;
  };

  std::optional<FieldPath> each = {};
  /// With `each`, a role is named by its key in a mapping, or by `nameFrom` in a list.
  std::string name = "main";
  FieldPath nameFrom = {"name"};
  std::string defaultName = {};
  FieldPath podTemplate = {"template"};
  std::optional<BarePod> barePod = {};
  Json defaultTemplate = {};
  /// These are multiplied, and each is `defaultReplicas` where it is absent.
  std::vector<FieldPath> replicas = {};
  /// If this is empty, an absent count is suspect, because the path may be wrong.
  std::optional<int> defaultReplicas = 1;
  std::optional<FieldPath> times = {};
  std::optional<FieldPath> minAvailable = {};
  std::vector<FieldPath> defaultMinAvailable = {};
  std::optional<int> fixedMinimum = {};
  std::optional<FieldPath> scalesDownTo = {};
  bool isLater = false;
  Condition isLaterIf = {};
  std::string laterBecause = {};
  /// If true, a manifest without the template simply does not have this role.
  bool isOptional = false;
  std::map<std::string, std::string> operatorLabels = {};
  std::vector<InitContainer> operatorInitContainers = {};
  std::optional<FieldPath> succeeded = {};
  std::vector<FieldPath> unevaluated = {};
  /// What takes the place of this layout for the role of that name.
  std::map<std::string, std::shared_ptr<const RoleLayout>> byName = {};
  /// Adjusts the role in ways that the fields above cannot express. May be empty.
  std::function<void(Workload&, const Field& entry, Role&, PodRecipe&)> refine = {};
};

/// The fields in which a workload states its group's settings.
struct SettingsLayout {
  std::optional<FieldPath> queue = {};
  std::optional<FieldPath> priorityClass = {};
  std::optional<FieldPath> minimum = {};
  std::optional<FieldPath> timeoutSeconds = {};
  std::optional<FieldPath> groupResources = {};
};

struct Layout {
  std::vector<RoleLayout> roles;
  std::optional<Embedding> embeds = {};  ///< Instead of `roles`.
  /// If this is empty, it is that of what is embedded, or else `once`.
  std::optional<Lifetime> lifetime = {};
  std::optional<FieldPath> suspend = {};
  std::optional<FieldPath> selector = {};
  /// Fields that ask the operator for a gang of its own.
  std::vector<FieldPath> ownGang = {};
  /// The plugin for whose scheduler the kind's controller always makes a group.
  std::string ownGroup = {};
  SettingsLayout settings = {};
  /// The field from which the operator overwrites the pods' schedulerName.
  std::optional<FieldPath> schedulerName = {};
  std::optional<FieldPath> defaultSchedulerName = {};
  std::optional<FieldPath> scalesDownTo = {};
  Condition isAutoscaled = {};
  /// The types of the conditions that are true once the workload has ended.
  std::vector<std::string> endConditions = {};
  Condition ends = {};
  bool isUsers = false;  ///< Its paths may have slips.
  /// For what paths cannot say, once all roles are read.
  std::function<void(Workload&)> refine = {};
};

Kind kindByLayout(std::string apiGroup, std::string name, Layout layout);

/// Adds the roles of one entry of `layout.roles` to the workload.
void readRoles(Workload& workload, const RoleLayout& role, const Layout& layout);

}  // namespace gangline
