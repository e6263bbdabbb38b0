#pragma once

#include <string>

#include "status/diagnosis.hpp"
#include "status/live_gang.hpp"

namespace gangline {

/// What the user can do about a wait. It names only commands that work for a gang that was made in this way.
std::string adviceFor(Wait::Cause cause, const LiveGang& live);

/// The end of a sentence that says how to change the gang's `setting`, such as `queue`. With no setting, it
/// says how to bring the gang in line with its manifest.
std::string howToChange(const LiveGang& live, const std::string& setting = "");

}  // namespace gangline
