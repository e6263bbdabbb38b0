#pragma once

#include <vector>

#include "launch/site.hpp"

namespace gangline {

/// False if it waited, and timed out.
bool deleteGangs(const std::vector<ObjectId>& gangs, const DeleteOptions& options, const Site& site);

}  // namespace gangline
