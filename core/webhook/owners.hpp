#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "kinds/kinds.hpp"

namespace gangline::webhook {

/// Reads an object from the cluster; empty if there is none.
using Fetch = std::function<std::optional<Json>(const ObjectId&)>;

/// One of an object's owners, as the cluster has it.
struct Owner {
  Json object;
  const Kind* kind;

  [[nodiscard]] Parsed parsed() const { return {object, Origin::named(ObjectId::of(object).display())}; }
};

/// Nearest first.
using OwnerChain = std::vector<Owner>;

/// An owner that an object names is not on the cluster.
struct Orphaned : Error {
  using Error::Error;
};

/// The reference to the owner that has made it, if gangline knows that kind.
const Json* knownOwnerOf(const Json& object, const Kinds& kinds);

/// As far up as gangline knows the kinds. Throws Orphaned.
OwnerChain ownerChainOf(const Json& object, const Kinds& kinds, const Fetch& fetch);

/// Gives `workload` what an owner which runs it again and again says in gangline's annotations.
void inheritAnnotations(Workload& workload, const OwnerChain& above);

}  // namespace gangline::webhook
