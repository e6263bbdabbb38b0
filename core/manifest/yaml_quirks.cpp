#include "manifest/yaml_quirks.hpp"

#include <algorithm>

#include "manifest/text.hpp"
#include "manifest/unicode.hpp"

namespace gangline {
namespace {

constexpr std::string_view blank = " \t\r\n";

/// Never in valid UTF-8, and made by no escape.
constexpr char hiddenColon = '\xfe';

/// To kubectl `[host:]` is a list of one string, and to yaml-cpp a list of a mapping. So such colons are
/// hidden from yaml-cpp wherever they stand, and put back in each scalar.
void hideColons(std::string& text) {
  for (auto colon = text.find(':', 1); colon != npos; colon = text.find(':', colon + 1)) {
    if (std::string_view(",]}").find(text[colon + 1]) == npos) continue;
    const auto before = text.find_last_not_of(blank, colon - 1);
    const bool endsWord = before != npos && std::string_view("\"'[]{},").find(text[before]) == npos;
    if (endsWord) text[colon] = hiddenColon;
  }
}

/// yaml-cpp writes the escapes `\N` and `\_` as single Latin-1 bytes.
void repairEscapes(std::string& value) {
  for (std::size_t at = 0; at < value.size();) {
    const auto invalid = findInvalidUtf8(std::string_view(value).substr(at));
    if (invalid == npos) break;
    value.insert(at + invalid, 1, '\xc2');
    at += invalid + 2;
  }
}

std::string_view from(std::string_view text, std::size_t offset) {
  return text.substr(std::min(offset, text.size()));
}

std::string_view withoutAnchorAndTag(std::string_view source) {
  while (source.starts_with('&') || source.starts_with('!')) {
    source = from(source, source.find_first_not_of(blank, source.find_first_of(blank)));
  }
  return source;
}

void endInBreaks(std::string& value, int count) {
  const auto end = value.find_last_not_of('\n') + 1;
  value.resize(std::max(value.size(), end + static_cast<std::size_t>(count)), '\n');
}

/// Blank lines before a closing quote are line breaks, which is how PyYAML writes them. yaml-cpp keeps one.
void keepBreaksBeforeQuote(std::string& value, std::string_view source) {
  const char quote = source.front();
  std::size_t end = 1;
  for (; end < source.size(); ++end) {
    const bool escapes = quote == '"' ? source[end] == '\\' : source.substr(end, 2) == "''";
    if (!escapes && source[end] == quote) break;
    if (escapes) ++end;
  }
  const std::string_view inside = source.substr(0, end);
  endInBreaks(value, std::max(countLines(inside.substr(inside.find_last_not_of(blank))) - 1, 0));
}

/// `>+` keeps all final line breaks. yaml-cpp folds one away.
void keepBreaksOfFoldedBlock(std::string& value, std::string_view source) {
  const auto firstText = value.find_first_not_of('\n');
  if (firstText == npos || source.substr(0, source.find_first_of(blank)).find('+') == npos) return;
  std::size_t indent = npos;
  int breaks = 0;
  for (source = from(source, source.find('\n')); source.size() > 1;) {
    const std::string_view line = source.substr(1, source.find('\n', 1) - 1);
    source.remove_prefix(line.size() + 1);
    const auto spaces = line.find_first_not_of(" \r");
    if (indent == npos && spaces != npos) {
      indent = spaces - (value.find_first_not_of(' ', firstText) - firstText);
    }
    if (spaces < indent) break;
    const bool hasText = indent != npos && from(line, indent).find_first_not_of('\r') != npos;
    breaks = hasText ? 1 : breaks + 1;
  }
  endInBreaks(value, breaks);
}

}  // namespace

std::string prepareForYamlCpp(std::string_view text) {
  std::string prepared(text);
  // yaml-cpp lets the end of input close a quoted string. An end-of-document marker does not.
  prepared += text.ends_with('\n') ? "...\n" : "\n...\n";
  for (auto at = prepared.find('\r'); at != npos; at = prepared.find('\r', at + 1)) {
    if (prepared[at + 1] != '\n') prepared[at] = '\n';  // yaml-cpp takes a lone CR for text.
  }
  hideColons(prepared);
  return prepared;
}

std::string correctScalar(std::string value, std::string_view source) {
  std::ranges::replace(value, hiddenColon, ':');
  source = withoutAnchorAndTag(source);
  if (source.starts_with('"')) repairEscapes(value);
  if (source.starts_with('"') || source.starts_with('\'')) keepBreaksBeforeQuote(value, source);
  if (source.starts_with('>')) keepBreaksOfFoldedBlock(value, source);
  return value;
}

}  // namespace gangline
