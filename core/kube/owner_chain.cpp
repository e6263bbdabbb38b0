#include "kube/owner_chain.hpp"

#include "manifest/tree.hpp"

namespace gangline {

OwnerChain readOwnerChain(const Json& object, const Reader& reader,
                          const std::function<const Json*(const Json&)>& ownerOf) {
  constexpr std::size_t longest = 6;  // Owners can form a ring.
  OwnerChain chain;
  for (const Json* reference = ownerOf(object); reference != nullptr && chain.size() < longest;
       reference = ownerOf(chain.back())) {
    const ObjectId id = ownerIdOf(*reference, ObjectId::of(object).namespaceName);
    Json owner = reader.get(id).object;
    if (owner.is_null() || uidOf(owner) != textAt(*reference, {"uid"})) {
      throw Orphaned({"its owner " + id.display() + " is not on the cluster, or has another uid"});
    }
    chain.push_back(std::move(owner));
  }
  return chain;
}

}  // namespace gangline
