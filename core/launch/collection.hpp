#pragma once

#include <string>

#include "launch/garbage.hpp"

namespace gangline {

/// False if something has changed since it was read, and so all is left.
[[nodiscard]] bool discard(Garbage garbage, const Holding& holding, const Site& site);

/// With no namespace, in all of them.
void collectGarbageIn(const std::string& namespaceName, Duration grace, const Site& site);

}  // namespace gangline
