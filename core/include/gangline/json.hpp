#pragma once

#include <nlohmann/json.hpp>

namespace gangline {

/// A Kubernetes object, or a part of one. Keys keep the order in which the user wrote them.
///
/// Initialise with `=` or parentheses: braces around one value make a list of it.
using Json = nlohmann::ordered_json;

}  // namespace gangline
