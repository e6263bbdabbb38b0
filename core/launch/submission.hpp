#pragma once

#include <vector>

#include "launch/order.hpp"
#include "launch/site.hpp"

namespace gangline {

/// Checks every gang, and only then creates the first.
std::vector<Submitted> submitOrder(Order order, const Site& site, const SubmitOptions& options);

/// Reports what would be created on an empty cluster.
std::vector<Submitted> previewOrder(Order order, const Toolbox& toolbox, Reporter& reporter, bool strict);

}  // namespace gangline
