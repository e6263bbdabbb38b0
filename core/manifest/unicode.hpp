#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace gangline {

struct Character {
  char32_t code;
  std::size_t bytes;
};

/// Empty when `text` does not start with valid UTF-8.
std::optional<Character> firstCharacter(std::string_view text);

/// False for control characters, line breaks, and the marks that reorder or hide text.
bool isVisible(char32_t code);

/// The offset of the first byte that is not valid UTF-8, or npos.
std::size_t findInvalidUtf8(std::string_view text);

/// `bytes` without a byte-order mark, converted if the mark says UTF-16. Empty if the UTF-16 is invalid.
std::optional<std::string> toUtf8(std::string bytes);

}  // namespace gangline
