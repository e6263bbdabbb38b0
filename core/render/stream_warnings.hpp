#pragma once

#include <vector>

#include "pipeline/toolbox.hpp"
#include "render/sheet.hpp"

namespace gangline {

/// The items' warnings in order, and then what only the whole input shows.
std::vector<Diagnostic> gatherWarnings(const std::vector<Sheet>& sheets, const Toolbox& toolbox);

}  // namespace gangline
