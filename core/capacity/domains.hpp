#pragma once

// The topology domains that a gang's pods must stay within.

#include <string>
#include <vector>

#include "capacity/domain_packing.hpp"
#include "capacity/placement.hpp"

namespace gangline {

/// The required topology of some demands, on some nodes. Both must outlive it.
class Domains {
 public:
  Domains(const std::vector<Demand>& demands, const NodeCapacity& capacity);

  [[nodiscard]] const std::vector<Confinement>& confinements() const { return confinements_; }

  /// For a packing that has room, but not within the domains: `rack r7 has room for 6 of 8, and no rack has
  /// more`.
  [[nodiscard]] std::string shortageIn(const Packing& packing, bool isProven) const;
  [[nodiscard]] std::vector<DomainUse> usedBy(const std::vector<Assignment>& assignments) const;

 private:
  [[nodiscard]] std::string levelOf(std::size_t index) const;
  [[nodiscard]] const std::string& domainAt(std::size_t index, std::size_t node) const;
  [[nodiscard]] std::string shortageOf(std::size_t index, const Packing& packing) const;

  const NodeCapacity& capacity_;
  std::vector<TopologyConstraint> constraints_;  // One for each confinement.
  std::vector<Confinement> confinements_;
};

}  // namespace gangline
