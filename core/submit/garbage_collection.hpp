#pragma once

#include <set>
#include <string>
#include <vector>

#include "submit/garbage.hpp"

namespace gangline {

/// Those that would leave garbage if nothing named their group. Only their usage is worth finding.
std::vector<Holding> suspectsAmong(std::vector<Holding> holdings, Timestamp oldEnough, const Kinds& kinds);

std::set<std::string> groupsOf(const std::vector<Holding>& holdings);

/// False if something has changed since it was read, and so all is left.
[[nodiscard]] bool discard(Garbage garbage, const Holding& holding, const ClusterContext& cluster);

/// With no namespace, in all of them.
void collectGarbageIn(const std::string& namespaceName, Duration grace, const ClusterContext& cluster);

}  // namespace gangline
