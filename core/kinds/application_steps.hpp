#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "gang/step.hpp"
#include "kinds/application.hpp"

namespace gangline {

std::string hostNameOf(std::string_view application, std::string_view role, int index);

/// How many of a role's pods, from index 0, have a host name that is short enough.
int mostHostNames(std::string_view application, std::string_view role);

/// An Application's built-in steps, in order. `casts` has one entry for each role.
std::vector<Step> applicationSteps(std::vector<Cast> casts);

}  // namespace gangline
