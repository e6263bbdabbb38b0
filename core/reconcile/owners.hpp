// From a pod to its workload, by the ownerReferences that the cluster confirms.
#pragma once

#include "kinds/kinds.hpp"
#include "kube/owner_chain.hpp"

namespace gangline {

/// The ownerReference that leads to the object's workload; nullptr if gangline knows no owner's kind.
const Json* knownOwnerOf(const Json& object, const Kinds& kinds);
/// The owners, as far up as gangline knows their kinds. Throws Orphaned.
OwnerChain ownerChainOf(const Json& object, const Kinds& kinds, const Reader& reader);

/// Whether a pod's owners, as the cluster has them, lead to the object with that uid. `pod` need only have
/// its name and its uid.
bool isPodOf(const Json& pod, std::string_view uid, const Kinds& kinds, const Reader& reader);

}  // namespace gangline
