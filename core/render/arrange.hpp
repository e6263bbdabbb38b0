#pragma once

#include <vector>

#include "render/sheet.hpp"

namespace gangline {

/// One object of the output.
struct Piece {
  const Packed* object;
  const Item* item;  ///< The input object that this came from; nullptr for a new object.
};

/// For each sheet, the objects that are printed in its place. They are in creation order, and without
/// what an earlier rendering made for the same workloads.
std::vector<std::vector<Piece>> arrange(const std::vector<Sheet>& sheets);

}  // namespace gangline
