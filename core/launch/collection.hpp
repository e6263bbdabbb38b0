#pragma once

#include <string>

#include "launch/garbage.hpp"

namespace gangline {

/// What has changed since it was read is left, with a warning.
void discard(Garbage garbage, const Holding& holding, const Site& site);

/// With no namespace, in all of them.
void collectGarbageIn(const std::string& namespaceName, Duration grace, const Site& site);

}  // namespace gangline
