#pragma once

#include <string>

#include "support/gangline.hpp"

namespace gangline::test {

/// A page's fenced blocks in that language. Throws if it has none.
Words blocksOf(const std::string& page, const std::string& language);

}  // namespace gangline::test
