#include "pipeline/identity.hpp"

#include <fmt/core.h>

#include "gang/keys.hpp"
#include "gangline/names.hpp"
#include "manifest/tree.hpp"

namespace gangline {
namespace {

Contribution labelPods(const Gang& gang) {
  Contribution result;
  for (std::size_t role = 0; role < gang.roles.size(); ++role) {
    result.edits.push_back({role, FieldPath::label(keys::gang), asLabelValue(gang.name)});
    result.edits.push_back({role, FieldPath::label(keys::group), asLabelValue(gang.group)});
    // A Pod's own role label is where its role came from, and may be what a Service selects.
    const auto mode = gang.kind == "Pod" ? Edit::Mode::byDefault : Edit::Mode::set;
    result.edits.push_back({role, FieldPath::label(keys::role), gang.roles[role].name, mode});
  }
  return result;
}

}  // namespace

ObjectId workloadOf(const Gang& gang) {
  return {std::string(apiGroupOf(gang.apiVersion)), gang.kind, gang.namespaceName, gang.name};
}

std::string deleteCommandFor(const Gang& gang) {
  return fmt::format("gangline delete {} -n {}", workloadOf(gang).display(), gang.namespaceName);
}

std::string groupNameFor(const Workload& workload, std::string_view runId, int ordinal) {
  // Changing this renames the group of every workload that is rendered again, and a Job's pod template
  // cannot be changed.
  const Gang& gang = workload.gang;
  std::string form;
  if (workload.naming == Workload::Naming::shared) form = "*";
  if (workload.naming == Workload::Naming::generated) form = std::to_string(ordinal);
  return uniqueName(gang.name, fmt::format("{}/{}/{}/{}/{}/{}", apiGroupOf(gang.apiVersion), gang.kind,
                                           gang.namespaceName, gang.name, form, runId));
}

Step identityStep() { return {"gangline", labelPods}; }

Step membershipStep(const std::map<std::string, std::string>& surplusLabels) {
  const auto label = [surplusLabels](const Gang& gang) {
    Contribution result;
    for (std::size_t role = 0; role < gang.roles.size(); ++role) {
      result.edits.push_back(
          {role, FieldPath::label(keys::membership), gang.served ? keys::pending : keys::surplus});
      for (const auto& [key, value] : surplusLabels) {
        result.edits.push_back({role, FieldPath::label(key), gang.served ? Json() : Json(value)});
      }
    }
    return result;
  };
  return {"gangline", label};
}

void labelAsMember(Json& object, const Gang& gang) {
  for (const auto& [key, value] : {std::pair{keys::gang, gang.name}, {keys::group, gang.group}}) {
    const FieldPath label = FieldPath::label(key);
    if (find(object, label) == nullptr) assign(object, label, asLabelValue(value));
  }
}

}  // namespace gangline
