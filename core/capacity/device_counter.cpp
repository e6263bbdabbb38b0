#include "capacity/device_counter.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/core.h>

#include "capacity/amounts.hpp"
#include "capacity/device_selector.hpp"
#include "manifest/text.hpp"
#include "manifest/tree.hpp"

namespace gangline {
namespace {

/// Claims do not say which scheduler has placed their pods.
constexpr const char* deviceHolder = "other";

std::int64_t integerAt(const Json& object, const FieldPath& path) {
  const Json* number = find(object, path);
  return number != nullptr && number->is_number_integer() ? number->get<std::int64_t>() : 0;
}

bool isSet(const Json& object, const char* field) {
  const Json* value = child(object, field);
  return value != nullptr && *value != false && !value->empty();
}

}  // namespace

void DeviceCounter::addClass(const Json& deviceClass) {
  std::vector<std::string>& selectors = classes_[ObjectId::of(deviceClass).name];
  for (const Json& selector : listAt(deviceClass, {"spec", "selectors"})) {
    selectors.emplace_back(textAt(selector, {"cel", "expression"}));
  }
}

void DeviceCounter::addRequestsOf(const Gang& gang) {
  for (const Role& role : gang.roles) {
    for (const DeviceClaim& claim : role.claims) {
      for (const DeviceRequest& request : requestsOf(claim)) {
        if (request.count == 0) continue;
        const auto known = classes_.find(request.deviceClass);
        Set set{resourceOfClass(request.deviceClass),
                known != classes_.end() ? known->second : std::vector<std::string>{"false"}};
        if (!request.selectors.empty()) {
          set.resource += fmt::format("[{}/{}/{}]", gang.namespaceName, claim.name, request.name);
        }
        std::ranges::copy(request.selectors, std::back_inserter(set.selectors));
        sets_.try_emplace({request.deviceClass, request.selectors}, std::move(set));
      }
    }
  }
}

void DeviceCounter::addClaim(const Json& claim) {
  for (const Json& result : listAt(claim, {"status", "allocation", "devices", "results"})) {
    if (isSet(result, "adminAccess")) continue;
    allocated_.insert(fmt::format("{}/{}/{}", textAt(result, {"driver"}), textAt(result, {"pool"}),
                                  textAt(result, {"device"})));
  }
}

void DeviceCounter::addSlice(const Json& slice) {
  const std::string name =
      fmt::format("{}/{}", textAt(slice, {"spec", "driver"}), textAt(slice, {"spec", "pool", "name"}));
  const std::int64_t generation = integerAt(slice, {"spec", "pool", "generation"});
  Pool& pool = pools_[name];
  if (generation > pool.generation)
    pool = {generation, integerAt(slice, {"spec", "pool", "resourceSliceCount"})};
  if (generation == pool.generation) --pool.missingSlices;
  for (const Json& device : listAt(slice, {"spec", "devices"})) {
    const Json* basic = child(device, "basic");  // In v1beta1.
    const Json& fields = basic != nullptr ? *basic : device;
    std::string node(textAt(slice, {"spec", "nodeName"}));
    if (node.empty()) node = textAt(fields, {"nodeName"});
    const bool isAllocated = allocated_.contains(fmt::format("{}/{}", name, textAt(device, {"name"})));
    addDevice(fields, slice, {name, generation, std::move(node), isAllocated});
  }
}

void DeviceCounter::addDevice(const Json& device, const Json& slice, Device counted) {
  for (Set& set : sets_ | std::views::values) {
    // Kubernetes stops at the first selector that is false, or fails.
    const auto isMet = [&](const std::string& selector) {
      const std::optional<bool> verdict = selects(selector, textAt(slice, {"spec", "driver"}), device);
      if (!verdict) set.whyUncounted = "the device selector " + inQuotes(trim(selector));
      return verdict.value_or(false);
    };
    if (!std::ranges::all_of(set.selectors, isMet)) continue;
    set.devices.push_back(devices_.size());
    if (counted.node.empty()) set.whyUncounted = "devices that several nodes can use";
    if (isSet(device, "allowMultipleAllocations")) set.whyUncounted = "devices that several claims can share";
    if (isSet(device, "consumesCounters")) set.whyUncertain = "devices that are partitions of others";
    if (isSet(device, "taints")) set.whyUncertain = "the taints of devices";
  }
  devices_.push_back(std::move(counted));
}

void DeviceCounter::relateSets() {
  for (Set& set : sets_ | std::views::values) {
    for (const Set& other : sets_ | std::views::values) {
      if (!other.whyUncounted.empty()) continue;
      const auto isInOther = [&](std::size_t device) {
        return std::ranges::binary_search(other.devices, device);
      };
      if (&set == &other || (!set.devices.empty() && std::ranges::all_of(set.devices, isInOther))) {
        set.supersets.push_back(other.resource);
      } else if (std::ranges::any_of(set.devices, isInOther) &&
                 !std::ranges::includes(set.devices, other.devices)) {
        set.whyUncertain = "requests that share some of their devices";
      }
    }
  }
}

void DeviceCounter::addTo(NodeCapacity& capacity) {
  for (Set& set : sets_ | std::views::values) {
    std::erase_if(set.devices, [&](std::size_t one) {
      return devices_[one].generation < pools_[devices_[one].pool].generation;
    });
    std::map<std::string_view, std::pair<int, int>> counts;  // All and allocated, by node.
    for (const std::size_t one : set.devices) {
      const Device& device = devices_[one];
      ++counts[device.node].first;
      counts[device.node].second += device.isAllocated ? 1 : 0;
      if (pools_[device.pool].missingSlices > 0)
        set.whyUncounted = "a pool of devices that lacks some of its ResourceSlices";
    }
    for (Node& node : capacity.nodes) {
      const auto own = counts.find(node.name);
      if (own == counts.end()) continue;
      node.allocatable.set(set.resource, Quantity::whole(own->second.first));
      node.held[deviceHolder].set(set.resource, Quantity::whole(own->second.second));
    }
  }
  relateSets();
}

void DeviceCounter::charge(Candidate& candidate) const {
  for (const Role& role : candidate.gang.roles) {
    for (const DeviceClaim& claim : role.claims) {
      if (claim.isShared) {
        addSkippedRule(candidate, "the shared ResourceClaim " + claim.name);
      } else if (claim.spec.is_null()) {
        addSkippedRule(candidate,
                       fmt::format("the ResourceClaimTemplate {}, which was not seen", claim.name));
      } else {
        charge(candidate, role, claim);
      }
    }
  }
}

void DeviceCounter::charge(Candidate& candidate, const Role& role, const DeviceClaim& claim) const {
  constexpr std::int64_t mostDevicesOfClaim = 32;
  ResourceList& size = candidate.devices[role.name];
  std::int64_t devices = 0;
  for (const DeviceRequest& request : requestsOf(claim)) {
    devices += request.count;
    if (request.count == 0) {
      addSkippedRule(candidate,
                     fmt::format("the request {} of {}, which has no fixed count", request.name, claim.name));
      continue;
    }
    const Set& set = sets_.at({request.deviceClass, request.selectors});
    const std::string& doubt = set.whyUncounted.empty() ? set.whyUncertain : set.whyUncounted;
    if (!doubt.empty()) addSkippedRule(candidate, doubt);
    if (!set.whyUncounted.empty()) continue;
    for (const std::string& resource : set.supersets)
      size.set(resource, size.get(resource) + Quantity::whole(request.count));
  }
  if (!listAt(claim.spec, {"devices", "constraints"}).empty())
    addSkippedRule(candidate, "the constraints of " + claim.name);
  if (devices > mostDevicesOfClaim) {
    candidate.obstacles.push_back(
        fmt::format("{} asks for {} devices, and Kubernetes gives a claim at most {}", claim.name, devices,
                    mostDevicesOfClaim));
  }
}

}  // namespace gangline
