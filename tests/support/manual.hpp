#pragma once

#include <string>

#include "support/gangline.hpp"

namespace gangline::test {

/// A page's fenced blocks in that language. Throws if it has none.
Words blocksOf(const std::string& page, const std::string& language);

/// The links of README.md and docs/ in that folder that lead nowhere, one to a line.
std::string deadLinksIn(const std::string& folder);

}  // namespace gangline::test
