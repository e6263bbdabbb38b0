#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "capacity/simulation.hpp"
#include "gang/devices.hpp"

namespace gangline {

/// Turns the devices that gangs claim into resources of the nodes, so that placement counts them like any
/// other.
///
/// The devices that a request may have are a set, and each set is a resource. A request is charged to every
/// set that contains its own. That is exact unless two sets overlap in part, which is then reported.
///
/// Call the methods in the order in which they stand here.
class DeviceCounter {
 public:
  void addClass(const Json& deviceClass);
  void addRequestsOf(const Gang& gang);
  void addClaim(const Json& claim);
  void addSlice(const Json& slice);
  void addTo(NodeCapacity& capacity);
  /// Gives the candidate its `devices`, and a skipped rule for each request that could not be counted
  /// exactly.
  void charge(Candidate& candidate) const;

 private:
  struct Device {
    std::string pool;  ///< With its driver.
    std::int64_t generation;
    std::string node;
    bool isAllocated;
  };

  struct Set {
    std::string resource;
    std::vector<std::string> selectors;
    std::vector<std::size_t> devices = {};  ///< Ascending.
    std::string whyUncounted = {};          ///< Why there may be more than `devices` has.
    std::string whyUncertain = {};          ///< Why there may be less.
    std::vector<std::string> supersets = {};
  };

  struct Pool {
    std::int64_t generation = -1;
    std::int64_t missingSlices = 0;
  };

  using SetKey = std::pair<std::string, std::vector<std::string>>;  ///< A class, and further selectors.

  void addDevice(const Json& device, const Json& slice, Device counted);
  void relateSets();
  void charge(Candidate& candidate, const Role& role, const DeviceClaim& claim) const;

  std::map<std::string, std::vector<std::string>> classes_;  ///< Their selectors.
  std::map<SetKey, Set> sets_;
  std::set<std::string> allocated_;
  std::map<std::string, Pool> pools_;
  std::vector<Device> devices_;
};

}  // namespace gangline
