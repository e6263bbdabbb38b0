#include "webhook/outsiders.hpp"

#include <algorithm>

#include "reconcile/marks.hpp"
#include "webhook/gang_cache.hpp"

namespace gangline::webhook {

bool hasOutsiders(const Json& pod, const GangMembership& membership, const OwnerChain& owners,
                  const std::string& run, const Reader& api, const Reader& served, const Store& unserved) {
  std::vector<std::string> labels = membership.sharedLabels;
  std::erase_if(labels, [&](const std::string& key) { return labelOf(pod, key).empty(); });
  const auto hasSameOwner = [&](const Json& other) {
    const Json* controller = controllerOf(other);
    return controller != nullptr && std::ranges::any_of(owners, [&](const Json& owner) {
             const bool isOtherRevision =
                 textAt(owner, {"kind"}) == "Deployment" &&
                 textAt(*controller, {"name"}).starts_with(ObjectId::of(owner).name + "-");
             return isOtherRevision || uidOf(owner) == textAt(*controller, {"uid"});
           });
  };
  bool isFound = false;
  const auto confirm = [&](const Json& cached) { isFound = isFound || !readLivePod(api, cached).is_null(); };
  const auto checkUnserved = [&](const Json& other) {
    if (!std::ranges::all_of(labels,
                             [&](const auto& key) { return labelOf(other, key) == labelOf(pod, key); })) {
      return;
    }
    if (membership.isOneControllers ? hasSameOwner(other) : labelOf(other, keys::group).empty()) {
      confirm(other);
    }
  };
  // A controller may have adopted the pods of an earlier one, which are in that one's group.
  const auto checkServed = [&](const Json& other) {
    if (servedRunOf(other) != run && isLivePod(other)) confirm(other);
  };

  const auto withKey = [&](std::string_view key) {
    return ListOptions{.apiGroup = "",
                       .kind = "Pod",
                       .namespaceName = ObjectId::of(pod).namespaceName,
                       .indexKey = std::string(key)};
  };
  if (!labels.empty()) {
    unserved.list(withKey(labels.front() + "=" + labelOf(pod, labels.front())), checkUnserved);
  }
  for (const Json& owner : owners) {
    if (labels.empty()) unserved.list(withKey(uidOf(owner)), checkUnserved);
    if (membership.isOneControllers) served.list(withKey(uidOf(owner)), checkServed);
  }
  return isFound;
}

}  // namespace gangline::webhook
