#include "reconcile/owners.hpp"

#include <algorithm>

#include "reconcile/marks.hpp"

namespace gangline {

const Json* knownOwnerOf(const Json& object, const Kinds& kinds) {
  const auto isKnown = [&](const Json& reference) { return kinds.kindOf(reference) != nullptr; };
  if (const Json* controller = controllerOf(object)) return isKnown(*controller) ? controller : nullptr;
  if (isPod(object) && labelOf(object, "spark-role") != "driver") return nullptr;
  // Flink's operator owns its Deployments, and Apache's its Spark drivers, but not as their controller.
  const auto found = std::ranges::find_if(ownersOf(object), isKnown);
  return found == ownersOf(object).end() ? nullptr : &*found;
}

OwnerChain ownerChainOf(const Json& object, const Kinds& kinds, const Reader& reader) {
  return readOwnerChain(object, reader, [&](const Json& owned) { return knownOwnerOf(owned, kinds); });
}

bool isPodOf(const Json& pod, std::string_view uid, const Kinds& kinds, const Reader& reader) try {
  if (uidOf(pod) == uid) return true;
  const Json whole = reader.get(ObjectId::of(pod)).object;
  return uidOf(whole) == uidOf(pod) && std::ranges::count(ownerChainOf(whole, kinds, reader), uid, uidOf) > 0;
} catch (const Orphaned&) {
  return false;
}

}  // namespace gangline
