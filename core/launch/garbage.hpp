#pragma once

// Which groups `gc` may release. All of this is pure.

#include <string>
#include <vector>

#include "launch/inventory.hpp"

namespace gangline {

/// What one run of a gang has on the cluster: the objects that gangline added, and separate pods.
struct Holding {
  ObjectId workload;
  std::string group;
  std::vector<Json> objects = {};
};

std::vector<Holding> holdingsIn(std::vector<Json> inventory);

struct Garbage {
  std::vector<Json> objects;  ///< None if it stays as it is.
  std::string reason;
};

/// Only a holding whose objects were all created by `oldEnough` can be garbage.
Garbage garbageIn(const Holding& holding, const Usage& usage, Timestamp oldEnough);

}  // namespace gangline
