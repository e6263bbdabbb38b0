#pragma once

// The task groups from which YuniKorn makes its placeholders.
//
// A pod takes over from a placeholder only if it could be placed beside it. So a rule by which a gang's pods
// avoid or count each other, copied as it is, makes each placeholder block the very pod that it holds a
// node for. Such rules are aimed at the gang's other placeholders instead. Placeholders then need none of
// the pods' labels, and no Service or ReplicaSet can take them for its own.

#include <algorithm>
#include <string>

#include <gangline/sdk.hpp>

namespace yunikorn {

using namespace gangline::sdk;

inline constexpr const char* standInKey = "gangline.dev/placeholder-for";

inline std::string standInFor(const Gang& gang, const Role& role) {
  return gangline::uniqueName(role.name, gang.group + "/" + role.name);
}

inline Json requirement(const std::string& key, const char* operation, Json values) {
  return {{"key", key}, {"operator", operation}, {"values", std::move(values)}};
}

inline bool lists(const Json& values, const Json& value) {
  return std::ranges::find(values, value) != values.end();
}

inline bool meets(const Gang& gang, const Role& role, const Json& wanted) {
  const std::string key = textAt(wanted, Path("/key"));
  const std::string operation = textAt(wanted, Path("/operator"));
  const Json& values = valueAt(wanted, Path("/values"));
  const Json& value = valueAt(role.pod, label(key));
  // Controllers add labels that hold the workload's name, such as batch.kubernetes.io/job-name.
  const bool addedLater = value.is_null() && key.ends_with("-name");
  if (operation == "Exists" || operation == "DoesNotExist") {
    return (addedLater || !value.is_null()) == (operation == "Exists");
  }
  return lists(values, addedLater ? Json(gang.name) : value) == (operation == "In");
}

/// The placeholders of the roles whose pods `rule` selects.
inline Json standInsSelectedBy(const Json& rule, const Gang& gang) {
  Json standIns = Json::array();
  const Json& selector = valueAt(rule, Path("/labelSelector"));
  const Json& namespaces = valueAt(rule, Path("/namespaces"));
  const bool looksElsewhere =
      !namespaces.empty() && !lists(namespaces, gang.namespaceName) && !rule.contains("namespaceSelector");
  if (!selector.is_object() || looksElsewhere) return standIns;

  Json wanted = Json::array();
  for (const auto& expression : valueAt(selector, Path("/matchExpressions"))) wanted.push_back(expression);
  for (const auto& entry : valueAt(selector, Path("/matchLabels")).items()) {
    wanted.push_back(requirement(entry.key(), "In", Json::array({entry.value()})));
  }
  for (const auto& role : gang.roles) {
    const auto isMet = [&](const Json& one) { return meets(gang, role, one); };
    if (std::ranges::all_of(wanted, isMet)) standIns.push_back(standInFor(gang, role));
  }
  return standIns;
}

/// Aims the rules in `list` at placeholders where they select the gang's own pods; true if any did.
/// `within` leads from an element to its rule. With `avoids`, the placeholders still avoid other gangs' pods.
inline bool aimAtPlaceholders(Json& list, const Path& within, bool avoids, const Gang& gang) {
  Json aimed = Json::array();
  bool changed = false;
  for (auto& element : list) {
    Json standIns = standInsSelectedBy(valueAt(element, within), gang);
    if (!standIns.empty()) {
      changed = true;
      if (avoids) {
        aimed.emplace_back(element)[within / "labelSelector" / "matchExpressions"].push_back(
            requirement("gangline.dev/group", "NotIn", Json::array({gangline::asLabelValue(gang.group)})));
      }
      element[within]["labelSelector"] = {
          {"matchExpressions", Json::array({requirement(standInKey, "In", std::move(standIns))})}};
    }
    aimed.push_back(std::move(element));
  }
  list = std::move(aimed);
  return changed;
}

inline bool aimRules(Json& group, const Gang& gang) {
  bool changed = false;
  const auto aim = [&](const Path& list, const Path& within, bool avoids) {
    if (valueAt(group, list).is_array() && aimAtPlaceholders(group[list], within, avoids, gang)) {
      changed = true;
    }
  };
  aim(Path("/topologySpreadConstraints"), Path(), false);
  for (const std::string sort : {"podAffinity", "podAntiAffinity"}) {
    const Path rules = Path("/affinity") / sort;
    aim(rules / "requiredDuringSchedulingIgnoredDuringExecution", Path(), sort == "podAntiAffinity");
    aim(rules / "preferredDuringSchedulingIgnoredDuringExecution", Path("/podAffinityTerm"),
        sort == "podAntiAffinity");
  }
  return changed;
}

inline Json taskGroupsOf(const Gang& gang) {
  Json groups = Json::array();
  bool needsLabels = false;
  for (const auto& role : gang.roles) {
    if (role.minAvailable == 0) continue;  // One empty task group would make YuniKorn ignore all of them.
    Json group = {{"name", role.name}, {"minMember", role.minAvailable}, {"minResource", role.requests}};
    for (const char* field : {"nodeSelector", "tolerations", "affinity", "topologySpreadConstraints"}) {
      if (const Json& value = valueAt(role.pod, spec(field)); !value.empty()) group[field] = value;
    }
    group["labels"][standInKey] = standInFor(gang, role);
    if (aimRules(group, gang)) needsLabels = true;
    groups.push_back(std::move(group));
  }
  if (!needsLabels) {
    for (auto& group : groups) group.erase("labels");
  }
  return groups;
}

}  // namespace yunikorn
