#pragma once

#include "pipeline/toolbox.hpp"

namespace gangline {

/// Reads the templates and loads the plugins that `settings` select. A scheduler that only a workload
/// selects is loaded when it is first asked for.
Toolbox loadToolbox(Settings settings);

}  // namespace gangline
