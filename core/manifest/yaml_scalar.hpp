#pragma once

// The types that kubectl's YAML 1.1 reader gives to scalars. Parsers leave them all as text.

#include <optional>
#include <string>
#include <string_view>

#include "gangline/json.hpp"

namespace gangline {

/// The null, boolean or number that unquoted `text` stands for; empty when it is a string.
std::optional<Json> typedScalar(std::string_view text);

/// The JSON key for a YAML one: `y` becomes "true" and `0x10` "16". Throws SyntaxError if there is none.
std::string keyText(Json key);

}  // namespace gangline
