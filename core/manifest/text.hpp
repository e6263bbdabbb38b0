#pragma once

#include <charconv>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gangline {

inline constexpr auto npos = std::string_view::npos;

/// `text` with control characters spelled out, so that input cannot steer a terminal.
std::string printable(std::string_view text);

/// The start of `text` in quotes, for a message.
std::string inQuotes(std::string_view text);

/// These two change only ASCII letters.
std::string lowerCase(std::string text);
std::string upperCase(std::string text);

int countLines(std::string_view text);
std::string_view trim(std::string_view text);
std::string replaceAll(std::string_view text, std::string_view every, std::string_view with);
std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator = ", ");

/// `1 pod`, `2 pods`.
std::string counted(std::size_t count, std::string_view noun);

/// `did you mean "x"?` when one of `known` is near `word`; otherwise the list of them.
std::string suggest(std::string_view word, const std::vector<std::string>& known);

/// How many letters must be added, removed or replaced. Case does not count.
std::size_t editDistance(std::string_view from, std::string_view to);

/// What `--strict` does: throws Error if `count`, the number of warnings, is not 0.
void refuseWarnings(std::size_t count);

/// Empty unless all of `text` is such a number.
template <typename Number>
std::optional<Number> parseNumber(std::string_view text) {
  Number number{};
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), number);
  return failure == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

}  // namespace gangline
