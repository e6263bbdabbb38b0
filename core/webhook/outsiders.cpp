#include "webhook/outsiders.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "gangline/names.hpp"
#include "reconcile/marks.hpp"

namespace gangline::webhook {
namespace {

bool belongsToAny(const Json& pod, const OwnerChain& owners) {
  const Json* controller = controllerOf(pod);
  return controller != nullptr && std::ranges::any_of(owners, [&](const Json& owner) {
           const bool isOtherRevision =
               textAt(owner, {"kind"}) == "Deployment" && servedRunOf(pod).empty() &&
               textAt(*controller, {"name"}).starts_with(ObjectId::of(owner).name + "-");
           return isOtherRevision || uidOf(owner) == textAt(*controller, {"uid"});
         });
}

}  // namespace

bool hasOutsiders(const Json& pod, const GangMembership& membership, const OwnerChain& owners,
                  const std::string& run, const Reader& api) {
  if (membership.sharedLabels.empty() && owners.empty()) return false;
  // A controller may have adopted the pods of an earlier one, which are in that one's group.
  std::string labels = membership.isOneControllers ? fmt::format("{}!={}", keys::served, run)
                                                   : fmt::format("!{}", keys::served);
  for (const auto& key : membership.sharedLabels) {
    const std::string value = labelOf(pod, key);
    if (!value.empty() && isMetadataKey(key) && isLabelValue(value))
      labels += fmt::format(",{}={}", key, value);
  }
  const bool areLabelsEnough = !membership.sharedLabels.empty() && !membership.isOneControllers;
  bool isFound = false;
  api.list({"", "Pod", ObjectId::of(pod).namespaceName, labels, unfinishedPods}, [&](const Json& other) {
    if (isLivePod(other) && (areLabelsEnough || belongsToAny(other, owners))) isFound = true;
  });
  return isFound;
}

}  // namespace gangline::webhook
