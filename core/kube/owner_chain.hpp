#pragma once

#include <vector>

#include "gangline/error.hpp"
#include "kube/reader.hpp"

namespace gangline {

/// An object's owner, that owner's owner, and so on, as the cluster has them.
using OwnerChain = std::vector<Json>;

/// An object names an owner that is not on the cluster.
struct Orphaned : Error {
  using Error::Error;
};

/// `ownerOf` picks the ownerReference to follow, and ends the chain with nullptr. Throws Orphaned.
OwnerChain readOwnerChain(const Json& object, const Reader& reader,
                          const std::function<const Json*(const Json&)>& ownerOf);

}  // namespace gangline
