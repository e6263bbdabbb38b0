#include "status/devices.hpp"

#include <algorithm>

#include "capacity/device_counter.hpp"
#include "manifest/tree.hpp"

namespace gangline {
namespace {

bool claimsDevices(const Candidate& candidate) {
  return std::ranges::any_of(candidate.gang.roles, [](const Role& role) { return !role.claims.empty(); });
}

bool asksForExtendedResource(const Candidate& candidate) {
  return std::ranges::any_of(candidate.gang.roles, [](const Role& role) {
    return std::ranges::any_of(role.size.requests.amounts(),
                               [](const auto& one) { return one.first.find('/') != std::string::npos; });
  });
}

/// With a class behind it, a request may be met on a node that does not list the resource.
void skipExtendedResource(Candidate& candidate, const std::string& resource) {
  for (Role& role : candidate.gang.roles) {
    if (role.size.requests.get(resource) == Quantity()) continue;
    role.size.requests.set(resource, {});
    addSkippedRule(candidate, resource + ", which a DeviceClass provides");
  }
}

}  // namespace

void addDevices(std::span<Candidate> candidates, NodeCapacity& capacity, const Reader& reader) {
  const bool hasClaims = std::ranges::any_of(candidates, claimsDevices);
  if (!hasClaims && std::ranges::none_of(candidates, asksForExtendedResource)) return;
  DeviceCounter counter;
  const auto addClass = [&](const Json& deviceClass) {
    counter.addClass(deviceClass);
    const std::string resource(textAt(deviceClass, {"spec", "extendedResourceName"}));
    for (Candidate& candidate : candidates) skipExtendedResource(candidate, resource);
  };
  bool isSeen =
      reader.canList({.apiGroup = deviceApiGroup, .kind = "DeviceClass", .isOptional = !hasClaims}, addClass);
  if (!hasClaims) return;

  for (const Candidate& candidate : candidates) counter.addRequestsOf(candidate.gang);
  // A snapshot of a cluster without claims lacks the kind.
  isSeen = isSeen && (reader.canList({deviceApiGroup, "ResourceClaim"}, [&](const Json& claim) {
             counter.addClaim(claim);
           }) || (capacity.hasAllPods && !capacity.hasClaims));
  isSeen = isSeen && reader.canList({deviceApiGroup, "ResourceSlice"},
                                    [&](const Json& slice) { counter.addSlice(slice); });
  if (isSeen) counter.addTo(capacity);
  for (Candidate& candidate : candidates) {
    if (isSeen) {
      counter.charge(candidate);
    } else if (claimsDevices(candidate)) {
      addSkippedRule(
          candidate,
          "resource claims, since not all DeviceClasses, ResourceClaims and ResourceSlices were seen");
    }
  }
}

}  // namespace gangline
