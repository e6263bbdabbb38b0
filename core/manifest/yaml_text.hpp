#pragma once

// Offsets in YAML text, for use between its nodes.

#include <cstddef>
#include <string_view>

namespace gangline {

/// The offset of the first line break at or after `offset`, or else the size of `text`.
std::size_t lineEnd(std::string_view text, std::size_t offset);
std::size_t lineStart(std::string_view text, std::size_t offset);

/// The white space at the start of the line that `offset` is in.
std::string_view indentationAt(std::string_view text, std::size_t offset);
bool startsLine(std::string_view text, std::size_t offset);

/// Skips white space within the line.
std::size_t skipSpaces(std::string_view text, std::size_t offset);
/// Skips white space, line breaks and comments.
std::size_t nextToken(std::string_view text, std::size_t offset);

/// True for a colon that ends a word before a comma or a closing bracket. To kubectl it is part of the word.
bool isColonOfFlowWord(std::string_view text, std::size_t offset);

/// What ends the first line of `text`, or else a line feed.
std::string_view lineBreakOf(std::string_view text);

}  // namespace gangline
