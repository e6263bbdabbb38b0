#pragma once

// Bin packing in which some pods must share a topology domain, in plain integers.

#include <functional>
#include <vector>

#include "capacity/packing.hpp"

namespace gangline {

/// The pods fall into units, each of which must be within one domain. Pods that make no whole unit are free.
struct Confinement {
  static constexpr int noDomain = -1;

  std::vector<int> unit;      ///< How many pods of each set.
  std::vector<int> domainOf;  ///< By node.
};

/// Checks an arrangement against further rules, or finds another on the nodes that the packing allows.
using Refinement = std::function<Arrangement(const Packing&, const Arrangement&)>;

/// The units of a later confinement lie within those of an earlier one. As with `pack`, `notFound` means that
/// the search was too long.
Arrangement packWithin(const Packing& packing, const std::vector<Confinement>& confinements,
                       const Refinement& refine = {});

/// The nodes of each domain.
std::vector<std::vector<std::size_t>> nodesByDomain(const Confinement& confinement,
                                                    const std::vector<std::size_t>& nodes);

/// The same pod sets with these counts, on only these nodes.
Packing partOf(const Packing& packing, const std::vector<int>& counts, const std::vector<std::size_t>& nodes);

}  // namespace gangline
