#pragma once

#include "submit/input.hpp"

namespace gangline {

/// A pod of the role for a dry run. Admission treats it like the real ones, and no scheduler takes it for a
/// member.
Json probeFor(const InputGang& gang, std::size_t role, const PlannerConfig& config);

}  // namespace gangline
