#pragma once

#include <string_view>

#include "gangline/json.hpp"
#include "manifest/field_path.hpp"

namespace gangline {

/// Reads one YAML document as kubectl does, within the limits. Throws SyntaxError.
Json readYaml(std::string_view text);

/// Returns the number of lines before the field at `path`, or before its nearest existing parent. This parses
/// the text again, which spares every successful run the cost of keeping positions.
int linesBefore(std::string_view text, const FieldPath& path);

}  // namespace gangline
