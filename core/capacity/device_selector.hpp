#pragma once

#include <optional>
#include <string_view>

#include "gangline/json.hpp"

namespace gangline {

/// Whether a CEL selector takes a device of a ResourceSlice. Empty if the expression fails for the device, or
/// has more than `&&`, `||`, parentheses and comparisons of the driver, an attribute or a capacity.
std::optional<bool> selects(std::string_view expression, std::string_view driver, const Json& device);

}  // namespace gangline
