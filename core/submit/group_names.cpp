#include "submit/group_names.hpp"

#include "manifest/label_selector.hpp"
#include "reconcile/marks.hpp"

namespace gangline {
namespace {

/// A scheduler that takes the workload as a whole never sees the group's name.
bool isGroupUnseen(const InputGang& gang) {
  const Scheduler* scheduler = gang.request.intake.scheduler;
  if (scheduler == nullptr || scheduler->traits.groupFields.empty() || gang.draft.gang.separatePods)
    return false;
  return std::ranges::all_of(gang.draft.gang.roles, [&](const Role& role) {
    return statedValue(role.pods.front(), scheduler->traits.groupFields).empty();
  });
}

}  // namespace

Resizing resizingOf(const InputGang& gang) {
  const Scheduler* scheduler = gang.request.intake.scheduler;
  return scheduler != nullptr ? scheduler->resizingOf(gang.draft.gang) : Resizing();
}

GroupNames::GroupNames(const std::vector<InputGang>& gangs, const Reader& reader) {
  std::map<std::string, std::vector<std::string>> byNamespace;
  for (const InputGang& input : gangs) {
    const Gang& gang = input.draft.gang;
    if (!gang.userGroup) byNamespace[gang.namespaceName].push_back(gang.group);
  }
  for (const auto& entry : byNamespace) {
    const std::string labels = selectorForAnyOf(keys::group, entry.second);
    reader.list(
        {.apiGroup = "", .kind = "Pod", .namespaceName = entry.first, .labels = labels, .isOptional = true},
        [&](const Json& pod) { inUse_.emplace(entry.first, labelOf(pod, keys::group)); });
  }
}

std::string GroupNames::nameFor(const InputGang& gang) const {
  const Gang& draft = gang.draft.gang;
  if (inUse_.contains({draft.namespaceName, draft.group})) return "";
  return isGroupUnseen(gang) || resizingOf(gang).growth == Resizing::Growth::follow ? draft.group : "";
}

}  // namespace gangline
