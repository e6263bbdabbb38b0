#pragma once

#include <string>
#include <vector>

#include "gang/step.hpp"

namespace gangline {

std::string podNameOf(const Gang& gang, const Role& role, int index);

/// An Application's built-in steps, in order. `parallelism` has one entry for each role.
std::vector<Step> applicationSteps(std::vector<long long> parallelism);

}  // namespace gangline
