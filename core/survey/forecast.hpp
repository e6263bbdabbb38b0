#pragma once

// `gangline fit`.

#include <optional>
#include <vector>

#include "capacity/trial.hpp"
#include "launch/order.hpp"
#include "survey/view.hpp"

namespace gangline {

struct Forecast {
  std::vector<Fit> fits = {};
  std::optional<Room> room = {};  ///< Before any of them.
  std::vector<Diagnostic> warnings = {};
};

/// With `site`, the pods are sized by a dry run on it, and what that was denied is added to `rights`.
Forecast forecast(const Order& order, const View& view, const Toolbox& toolbox, const Site* site,
                  MissingRights& rights);

}  // namespace gangline
