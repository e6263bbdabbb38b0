#include "manifest/text.hpp"

#include <algorithm>
#include <cctype>
#include <numeric>

#include <fmt/core.h>

#include "gangline/error.hpp"
#include "manifest/unicode.hpp"

namespace gangline {
namespace {

constexpr std::size_t longestQuote = 80;

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const auto character = firstCharacter(text);
    if (!character) {
      result += fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
    } else if (isVisible(character->code)) {
      result += text.substr(0, character->bytes);
    } else {
      result += fmt::format("\\u{:04x}", static_cast<unsigned>(character->code));
    }
    text.remove_prefix(character ? character->bytes : 1);
  }
  return result;
}

std::string inQuotes(std::string_view text) {
  return fmt::format("\"{}{}\"", printable(text.substr(0, longestQuote)),
                     text.size() > longestQuote ? "..." : "");
}

std::string lowerCase(std::string text) {
  std::ranges::transform(text, text.begin(),
                         [](char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; });
  return text;
}

std::string upperCase(std::string text) {
  std::ranges::transform(text, text.begin(),
                         [](char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c; });
  return text;
}

int countLines(std::string_view text) { return static_cast<int>(std::ranges::count(text, '\n')); }

std::string_view trim(std::string_view text) {
  constexpr std::string_view space = " \t\r\n";
  const auto first = text.find_first_not_of(space);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(space) - first + 1);
}

std::string replaceAll(std::string_view text, std::string_view every, std::string_view with) {
  std::string result;
  for (auto found = text.find(every); found != npos; found = text.find(every)) {
    result.append(text.substr(0, found)).append(with);
    text.remove_prefix(found + every.size());
  }
  return result.append(text);
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (auto end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    parts.emplace_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.emplace_back(text);
  return parts;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string result;
  for (const auto& part : parts) {
    if (&part != &parts.front()) result += separator;
    result += part;
  }
  return result;
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::size_t editDistance(std::string_view from, std::string_view to) {
  const auto lower = [](char c) { return std::tolower(static_cast<unsigned char>(c)); };
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  for (const char c : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (lower(c) == lower(to[i - 1]) ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

std::string suggest(std::string_view word, const std::vector<std::string>& known) {
  if (known.empty()) return "there are none";
  word = word.substr(0, longestQuote);
  const auto distance = [&](const std::string& candidate) { return editDistance(word, candidate); };
  const std::string& nearest = *std::ranges::min_element(known, {}, distance);
  if (distance(nearest) <= std::max<std::size_t>(2, nearest.size() / 3)) {
    return fmt::format("did you mean {}?", inQuotes(nearest));
  }
  return "use one of: " + join(known);
}

void refuseWarnings(std::size_t count) {
  if (count > 0) throw Error({"--strict, and " + counted(count, "warning")});
}

}  // namespace gangline
