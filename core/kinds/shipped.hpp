#pragma once

#include <string_view>
#include <vector>

#include "kinds/kinds.hpp"

namespace gangline {

/// Those in C++, and then those of the folder `kinds`.
std::vector<const Kind*> shippedKinds();

/// Nullptr if there is none. It parses no file but that kind's, which keeps a small render quick.
const Kind* shippedKind(std::string_view apiGroup, std::string_view name);

}  // namespace gangline
