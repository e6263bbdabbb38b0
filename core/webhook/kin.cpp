#include "webhook/kin.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "reconcile/marks.hpp"
#include "webhook/marks.hpp"

namespace gangline::webhook {

bool Kin::hasOutsiders() const {
  if (membership.kinLabels.empty() && owners.empty()) return false;
  // A controller may have adopted the pods of an earlier one, with their group.
  const std::string outside = membership.isOneControllers ? fmt::format("{}!={}", keys::served, run)
                                                          : fmt::format("!{}", keys::group);
  return isAny(outside, "status.phase!=Succeeded,status.phase!=Failed",
               [&](const Json& other) { return isOutsider(other); });
}

bool Kin::hasSucceededMembers() const {
  return isAny(fmt::format("{}={}", keys::served, run), "status.phase=Succeeded",
               [](const Json& /*other*/) { return true; });
}

bool Kin::isOutsider(const Json& other) const {
  if (!membership.kinLabels.empty() && !membership.isOneControllers) return true;
  const Json* controller = controllerOf(other);
  return controller != nullptr && std::ranges::any_of(owners, [&](const Owner& one) {
           const bool isRevision =
               one.kind->name == "Deployment" && servedRunOf(other).empty() &&
               textAt(*controller, {"name"}).starts_with(ObjectId::of(one.object).name + "-");
           return isRevision || uidOf(one.object) == textAt(*controller, {"uid"});
         });
}

bool Kin::isAny(std::string labels, const char* fields, const std::function<bool(const Json&)>& holds) const {
  for (const auto& key : membership.kinLabels) {
    const std::string_view value = textAt(pod, FieldPath::label(key));
    if (!value.empty() && isMetadataKey(key) && isLabelValue(value)) {
      labels += fmt::format(",{}={}", key, value);
    }
  }
  return client.hasAny({.resource = client.resourceOf(pod),
                        .namespaceName = ObjectId::of(pod).namespaceName,
                        .labels = labels,
                        .fields = fields,
                        .pageSize = 50},
                       [&](const Json& other) { return !isTerminating(other) && holds(other); });
}

}  // namespace gangline::webhook
