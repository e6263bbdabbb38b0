#pragma once

#include "status/gang_status.hpp"

namespace gangline {

/// Why a gang with that state and those counts is not whole, and what to do about it.
std::optional<Wait> waitOf(const GangStatus& status, const Evidence& evidence);

}  // namespace gangline
