#include "manifest/yaml_text.hpp"

#include "manifest/text.hpp"

namespace gangline {
namespace {

bool isBreak(char c) { return c == '\n' || c == '\r'; }

}  // namespace

std::size_t lineEnd(std::string_view text, std::size_t offset) {
  while (offset < text.size() && !isBreak(text[offset])) ++offset;
  return offset;
}

std::size_t lineStart(std::string_view text, std::size_t offset) {
  while (offset > 0 && !isBreak(text[offset - 1])) --offset;
  return offset;
}

std::string_view indentationAt(std::string_view text, std::size_t offset) {
  const std::size_t start = lineStart(text, offset);
  return text.substr(start, skipSpaces(text, start) - start);
}

bool startsLine(std::string_view text, std::size_t offset) {
  const std::size_t before = offset == 0 ? npos : text.find_last_not_of(" \t", offset - 1);
  return before == npos || isBreak(text[before]);
}

std::size_t skipSpaces(std::string_view text, std::size_t offset) {
  while (offset < text.size() && (text[offset] == ' ' || text[offset] == '\t')) ++offset;
  return offset;
}

std::size_t nextToken(std::string_view text, std::size_t offset) {
  for (offset = skipSpaces(text, offset); offset < text.size(); offset = skipSpaces(text, offset)) {
    if (!isBreak(text[offset]) && text[offset] != '#') break;
    offset = text[offset] == '#' ? lineEnd(text, offset) : offset + 1;
  }
  return offset;
}

bool isColonOfFlowWord(std::string_view text, std::size_t offset) {
  if (offset == 0 || text[offset] != ':' || text.substr(offset + 1, 1).find_first_of(",]}") == npos)
    return false;
  const auto before = text.find_last_not_of(" \t\r\n", offset - 1);
  return before != npos && std::string_view("\"'[]{},").find(text[before]) == npos;
}

std::string_view lineBreakOf(std::string_view text) {
  const std::string_view rest = text.substr(lineEnd(text, 0));
  return rest.starts_with("\r\n") ? "\r\n" : "\n";
}

}  // namespace gangline
