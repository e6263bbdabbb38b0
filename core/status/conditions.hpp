#pragma once

#include "status/gang_status.hpp"

namespace gangline {

/// The signs that a gang with that state and those counts is not treated as one.
std::vector<Condition> conditionsOf(const GangStatus& status, const Evidence& evidence);

}  // namespace gangline
