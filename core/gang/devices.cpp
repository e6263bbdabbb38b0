#include "gang/devices.hpp"

#include <algorithm>
#include <cstdint>

#include "gangline/names.hpp"
#include "manifest/tree.hpp"

namespace gangline {
namespace {

constexpr const char* claimKind = "ResourceClaim";
constexpr const char* templateKind = "ResourceClaimTemplate";

int countOf(const Json& request) {
  constexpr int most = 1'000'000;
  const Json* isForAdmin = child(request, "adminAccess");
  if (textAt(request, {"deviceClassName"}).empty() || textAt(request, {"allocationMode"}) == "All" ||
      (isForAdmin != nullptr && *isForAdmin == true)) {
    return 0;
  }
  return std::clamp(intAt(request, {"count"}).value_or(1), 1, most);
}

std::vector<DeviceClaim> claimsOf(const Json& pod) {
  std::vector<DeviceClaim> claims;
  for (const Json& entry : listAt(pod, {"spec", "resourceClaims"})) {
    const std::string_view shared = textAt(entry, {"resourceClaimName"});
    const std::string_view name = shared.empty() ? textAt(entry, {"resourceClaimTemplateName"}) : shared;
    claims.push_back({std::string(name), !shared.empty()});
  }
  return claims;
}

}  // namespace

std::vector<DeviceRequest> requestsOf(const DeviceClaim& claim) {
  std::vector<DeviceRequest> requests;
  for (const Json& entry : listAt(claim.spec, {"devices", "requests"})) {
    // In v1beta1, the request itself has these fields.
    const Json* exactly = child(entry, "exactly");
    const Json& request = exactly != nullptr ? *exactly : entry;
    DeviceRequest& read = requests.emplace_back(
        DeviceRequest{std::string(textAt(entry, {"name"})), std::string(textAt(request, {"deviceClassName"})),
                      countOf(request)});
    for (const Json& selector : listAt(request, {"selectors"})) {
      read.selectors.emplace_back(textAt(selector, {"cel", "expression"}));
    }
  }
  return requests;
}

ResourceList devicesOf(const Role& role) {
  ResourceList devices;
  for (const DeviceClaim& claim : role.claims) {
    for (const DeviceRequest& request : requestsOf(claim)) {
      if (claim.isShared || request.count == 0) continue;
      devices.set(request.deviceClass, devices.get(request.deviceClass) + Quantity::whole(request.count));
    }
  }
  return devices;
}

ObjectId idOf(const DeviceClaim& claim, const std::string& namespaceName) {
  return {deviceApiGroup, claim.isShared ? claimKind : templateKind, namespaceName, claim.name};
}

bool isClaimOrTemplate(const ObjectId& id) {
  return id.apiGroup == deviceApiGroup && (id.kind == claimKind || id.kind == templateKind);
}

bool hasClaims(const Json& pod) {
  const Json* spec = child(pod, "spec");
  const Json* claims = spec != nullptr ? child(*spec, "resourceClaims") : nullptr;
  return claims != nullptr && !claims->empty();
}

void resolveClaims(Gang& gang, const std::function<Json(const ObjectId&)>& get) {
  for (Role& role : gang.roles) {
    if (role.claims.empty() && hasClaims(role.pods.front())) role.claims = claimsOf(role.pods.front());
    for (DeviceClaim& claim : role.claims) {
      if (!claim.spec.is_null() || !isDnsSubdomain(claim.name)) continue;
      const Json object = get(idOf(claim, gang.namespaceName));
      const Json* spec = find(object, claim.isShared ? FieldPath{"spec"} : FieldPath{"spec", "spec"});
      if (spec != nullptr) claim.spec = *spec;
    }
  }
}

}  // namespace gangline
