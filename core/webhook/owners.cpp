#include "webhook/owners.hpp"

#include <algorithm>

#include "gang/keys.hpp"
#include "reconcile/marks.hpp"

namespace gangline::webhook {
namespace {

const Kind* kindNamedBy(const Json& reference, const Kinds& kinds) {
  return kinds.named(apiGroupOf(textAt(reference, {"apiVersion"})), textAt(reference, {"kind"}));
}

}  // namespace

const Json* knownOwnerOf(const Json& object, const Kinds& kinds) {
  const auto isKnown = [&](const Json& reference) { return kindNamedBy(reference, kinds) != nullptr; };
  if (const Json* controller = controllerOf(object)) return isKnown(*controller) ? controller : nullptr;
  if (isPod(object)) return nullptr;
  // Flink's operator owns the Deployments that it has Flink make, but not as their controller.
  const auto found = std::ranges::find_if(ownersOf(object), isKnown);
  return found == ownersOf(object).end() ? nullptr : &*found;
}

OwnerChain ownerChainOf(const Json& object, const Kinds& kinds, const Fetch& fetch) {
  constexpr std::size_t mostAncestors = 6;  // Owners can form a ring.
  OwnerChain owners;
  for (const Json* reference = knownOwnerOf(object, kinds);
       reference != nullptr && owners.size() < mostAncestors;
       reference = knownOwnerOf(owners.back().object, kinds)) {
    const Kind* kind = kindNamedBy(*reference, kinds);
    const ObjectId id{kind->apiGroup, kind->name, ObjectId::of(object).namespaceName,
                      std::string(textAt(*reference, {"name"}))};
    auto owner = fetch(id);
    if (!owner || uidOf(*owner) != textAt(*reference, {"uid"})) {
      throw Orphaned({"its owner " + id.display() + " is not on the cluster, or has another uid"});
    }
    erase(*owner, FieldPath{"metadata", "managedFields"});
    owners.push_back({std::move(*owner), kind});
  }
  return owners;
}

void inheritAnnotations(Workload& workload, const OwnerChain& above) {
  if (above.empty() || above.front().kind->mayBeLoose) return;
  const Parsed parent = above.front().parsed();
  if (above.front().kind->read(parent).gang.lifetime != Lifetime::recurring) return;
  for (const auto& annotation : parent.root()["metadata"]["annotations"].members()) {
    const FieldPath path = FieldPath::annotation(annotation.key());
    if (annotation.key().starts_with(keys::prefix) && find(workload.gang.workload, path) == nullptr) {
      assign(workload.gang.workload, path, annotation.json());
    }
  }
}

}  // namespace gangline::webhook
