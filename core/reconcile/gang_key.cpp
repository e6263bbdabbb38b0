#include "reconcile/gang_key.hpp"

#include "gangline/names.hpp"
#include "reconcile/marks.hpp"

namespace gangline {

GangKey GangKey::of(const Json& member) {
  const auto record = legibleRecordOf(member);
  // A spare pod may be labelled with a group of its own, but its record has the gang's.
  GangKey key{ObjectId::of(member), record ? record->group : labelOf(member, keys::group)};
  ObjectId& id = key.workload;
  if (record && !record->workload.empty()) {
    id = ObjectId::fromReference(record->workload, id.namespaceName);
    return key;
  }
  // The label of a pod on its own may be its name, shortened.
  if (std::string label = labelOf(member, keys::gang); label != asLabelValue(id.name)) {
    id.name = std::move(label);
  }
  // A controller of another name, such as a Deployment's ReplicaSet, is not the workload.
  if (const Json* controller = controllerOf(member);
      controller != nullptr && textAt(*controller, {"name"}) == id.name) {
    id.apiGroup = apiGroupOf(textAt(*controller, {"apiVersion"}));
    id.kind = textAt(*controller, {"kind"});
  }
  return key;
}

bool GangKey::includes(const Json& member) const {
  const auto record = legibleRecordOf(member);
  if (!isPod(member) && (!record || record->createdBy.empty())) return false;
  const GangKey claimed = of(member);
  if (asLabelValue(claimed.workload.name) != asLabelValue(workload.name) ||
      (!group.empty() && asLabelValue(claimed.group) != asLabelValue(group))) {
    return false;
  }
  // Pods from a rendered template have only labels, which do not say the workload's kind.
  if (!record || (record->workload.empty() && hasController(member))) return workload.kind != "Application";
  return workload.kind.empty() ||
         (claimed.workload.kind == workload.kind && claimed.workload.apiGroup == workload.apiGroup);
}

std::string GangKey::selector() const { return std::string(keys::gang) + "=" + asLabelValue(workload.name); }

std::string GangKey::indexKey() const { return asLabelValue(workload.name) + "/" + asLabelValue(group); }

std::vector<std::string> gangIndex(const Json& object) {
  if (labelOf(object, keys::gang).empty() && labelOf(object, keys::group).empty()) return {};
  const GangKey key = GangKey::of(object);
  return {key.indexKey(), GangKey{key.workload}.indexKey()};
}

}  // namespace gangline
