#include "engines/sizing.hpp"

#include <charconv>

#include "manifest/text.hpp"

namespace gangline {

std::optional<SizeText> SizeText::split(std::string_view text) {
  text = trim(text);
  std::int64_t number = 0;
  const auto [end, failure] = std::from_chars(text.begin(), text.end(), number);
  if (failure != std::errc() || text.starts_with('-')) return std::nullopt;
  return SizeText{number, lowerCase(std::string(end, text.end()))};
}

std::optional<std::int64_t> SizeText::bytesAt(std::size_t power) const {
  constexpr std::int64_t pebibyte = std::int64_t{1} << 50U;  // Sums and factors of these cannot overflow.
  const std::int64_t scale = std::int64_t{1} << (10 * power);
  return number <= pebibyte / scale ? std::optional(number * scale) : std::nullopt;
}

Quantity mebibytes(std::int64_t count) { return Quantity::parse("1Mi").value_or(Quantity()) * count; }

}  // namespace gangline
