#pragma once

// The devices that pods claim through Dynamic Resource Allocation.

#include <functional>
#include <string>
#include <vector>

#include "gangline/gang.hpp"
#include "manifest/object_id.hpp"

namespace gangline {

inline constexpr const char* deviceApiGroup = "resource.k8s.io";

/// One request of a claim.
struct DeviceRequest {
  std::string name;
  std::string deviceClass = {};  ///< Empty if it has alternatives.
  int count = 0;                 ///< 0 if it has alternatives, asks for all, or asks only for admin access.
  std::vector<std::string> selectors = {};  ///< In CEL.
};

std::vector<DeviceRequest> requestsOf(const DeviceClaim& claim);

/// How many devices each pod of the role gets for itself, by class.
ResourceList devicesOf(const Role& role);

ObjectId idOf(const DeviceClaim& claim, const std::string& namespaceName);
bool isClaimOrTemplate(const ObjectId& id);
bool hasClaims(const Json& pod);

/// Reads each role's claims from its pod, and fills in the specs that it lacks. `get` returns null for an
/// object that it does not have.
void resolveClaims(Gang& gang, const std::function<Json(const ObjectId&)>& get);

}  // namespace gangline
