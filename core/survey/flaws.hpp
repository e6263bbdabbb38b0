#pragma once

#include "survey/assessment.hpp"

namespace gangline {

/// The signs that a gang with that state and those counts is not treated as one.
std::vector<Flaw> flawsOf(const GangStatus& status, const Hearing& hearing);

}  // namespace gangline
