#pragma once

#include <string>

#include "launch/site.hpp"

namespace gangline {

/// With no namespace, in all of them.
void collectGarbageIn(const std::string& namespaceName, Duration grace, const Site& site);

}  // namespace gangline
