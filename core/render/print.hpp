#pragma once

#include <string>
#include <vector>

#include "render/sheet.hpp"

namespace gangline {

/// A YAML stream in which each unchanged document has its own bytes, and each changed one is edited in place.
std::string printYaml(const std::vector<Sheet>& sheets);

/// One v1 List.
std::string printJson(const std::vector<Sheet>& sheets);

}  // namespace gangline
