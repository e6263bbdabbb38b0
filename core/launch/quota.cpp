#include "launch/quota.hpp"

#include <fmt/core.h>

#include "manifest/tree.hpp"

namespace gangline {
namespace {

/// By the names that a quota uses.
ResourceList chargesOf(const Gang& gang) {
  ResourceList charges;
  const Quantity pods = Quantity::whole(gang.members());
  charges.set("pods", pods);
  charges.set("count/pods", pods);
  const ResourceList requests = gang.minResources();
  for (const auto& [name, amount] : requests.amounts()) {
    charges.set(name, amount);
    charges.set("requests." + name, amount);
  }
  return charges;
}

}  // namespace

std::optional<Shortfall> shortfallOf(const Json& quota, const Gang& gang, int times) {
  if (!listAt(quota, {"spec", "scopes"}).empty() || find(quota, {"spec", "scopeSelector"}) != nullptr) {
    return std::nullopt;
  }
  std::optional<Shortfall> worst;
  const ResourceList charges = chargesOf(gang) * times;
  for (const auto& [name, needed] : charges.amounts()) {
    const auto hard = Quantity::parse(textAt(quota, {"spec", "hard", name}));
    if (!hard) continue;
    const Quantity left =
        *hard - Quantity::parse(textAt(quota, {"status", "used", name})).value_or(Quantity());
    const std::string needs = fmt::format("the gang needs {} {}, and the ResourceQuota {}", needed.toString(),
                                          name, textAt(quota, {"metadata", "name"}));
    if (needed > *hard) return Shortfall{true, fmt::format("{} allows {}", needs, hard->toString())};
    if (needed > left) {
      worst = {false, fmt::format("{} has {} left", needs, std::max(left, Quantity()).toString())};
    }
  }
  return worst;
}

}  // namespace gangline
