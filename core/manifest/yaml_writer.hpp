#pragma once

#include <string>

#include "gangline/json.hpp"

namespace gangline {

/// Block-style YAML that kubectl reads back as exactly `value`.
///
/// yaml-cpp's emitter cannot give that: it leaves "yes" and "123" unquoted, and its literal blocks do not
/// say whether the text ends in a line break.
std::string writeYaml(const Json& value);

}  // namespace gangline
