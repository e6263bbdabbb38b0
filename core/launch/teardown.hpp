#pragma once

#include <string>
#include <vector>

#include "launch/converge.hpp"

namespace gangline {

/// `objects` as condemned, together with what their scheduler keeps for the groups of the pods among them.
Observed condemn(std::vector<Json> objects, const Site& site);

/// Deletes them in the reverse order of their creation. Returns those that linger.
std::vector<Json> tearDown(std::vector<Json> objects, const Site& site, const std::string& gang,
                           const std::string& note = "");

}  // namespace gangline
