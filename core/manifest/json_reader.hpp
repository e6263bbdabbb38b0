#pragma once

#include <string_view>
#include <vector>

#include "gangline/json.hpp"

namespace gangline {

/// Reads one JSON value within the limits. Throws SyntaxError.
Json readJson(std::string_view text);

/// Reads what gangline itself wrote, which a step may have made deeper than input may be.
Json readTrustedJson(std::string_view text);

/// Cuts concatenated JSON objects apart; each piece keeps the white space after it.
/// Empty when `text` is something else, such as YAML that starts with a brace.
std::vector<std::string_view> splitJsonObjects(std::string_view text);

}  // namespace gangline
