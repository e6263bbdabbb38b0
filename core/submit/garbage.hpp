#pragma once

// Which groups `gc` may release. All of this is pure.

#include <string>
#include <vector>

#include "submit/inventory.hpp"
#include "submit/usage.hpp"

namespace gangline {

struct Garbage {
  std::vector<Json> objects;  ///< None if it stays as it is.
  std::string reason;
};

/// Only a holding whose objects were all created by `oldEnough` can be garbage.
Garbage garbageIn(const Holding& holding, const Usage& usage, Timestamp oldEnough);

}  // namespace gangline
