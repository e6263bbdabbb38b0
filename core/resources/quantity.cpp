#include "gangline/quantity.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>
#include <ranges>
#include <stdexcept>

namespace gangline {
namespace {

using Nanos = __int128_t;

constexpr int nanoDigits = 9;
constexpr Nanos one = 1'000'000'000;
constexpr Nanos largest = std::numeric_limits<std::int64_t>::max() * one;
constexpr int kibi = 1024;

/// From 10^-9 in steps of 1000, and from 1 in steps of 1024.
constexpr std::array<std::string_view, 10> decimalSuffixes = {"n", "u", "m", "",  "k",
                                                              "M", "G", "T", "P", "E"};
constexpr std::array<std::string_view, 7> binarySuffixes = {"", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"};

[[noreturn]] void overflow() { throw std::overflow_error("the quantity is above 2^63 - 1"); }

std::optional<int> indexOf(std::string_view suffix, const auto& suffixes) {
  const auto found = std::ranges::find(suffixes, suffix);
  if (found == suffixes.end()) return std::nullopt;
  return static_cast<int>(found - suffixes.begin());
}

std::optional<int> exponentOf(std::string_view suffix) {
  if (!suffix.starts_with('e') && !suffix.starts_with('E')) return std::nullopt;
  suffix.remove_prefix(suffix.substr(1).starts_with('+') && !suffix.substr(2).starts_with('-') ? 2 : 1);
  int exponent = 0;
  const auto [end, failure] = std::from_chars(suffix.begin(), suffix.end(), exponent);
  if (failure != std::errc() || end != suffix.end()) return std::nullopt;
  return exponent;
}

/// Long multiplication, since a fraction may have more digits than any integer type.
void multiplyByKibi(std::string& digits) {
  int carry = 0;
  for (char& digit : std::views::reverse(digits)) {
    carry += (digit - '0') * kibi;
    digit = static_cast<char>('0' + carry % 10);
    carry /= 10;
  }
  digits.insert(0, std::to_string(carry));
}

/// `digits` x 10^`exponent`, rounded up to a whole number.
Nanos scaled(std::string_view digits, std::int64_t exponent) {
  const auto dropped =
      std::min(digits.size(), static_cast<std::size_t>(std::max<std::int64_t>(-exponent, 0)));
  const std::size_t kept = digits.size() - dropped;
  Nanos value = 0;
  const auto append = [&](int digit) {
    value = value * 10 + digit;
    if (value > largest) overflow();
  };
  for (const char digit : digits.substr(0, kept)) append(digit - '0');
  for (; exponent > 0 && value != 0; --exponent) append(0);
  return value + (digits.find_first_not_of('0', kept) == std::string_view::npos ? 0 : 1);
}

std::string digitsOf(Nanos value) {
  std::string digits;
  for (; value != 0; value /= 10) digits += static_cast<char>('0' + static_cast<int>(value % 10));
  return {digits.rbegin(), digits.rend()};
}

/// Divides `value` by `base` as often as that is exact and a suffix is left; returns how often.
std::size_t reduce(Nanos& value, int base, std::size_t suffixes) {
  std::size_t steps = 0;
  for (; steps + 1 < suffixes && value % base == 0; ++steps) value /= base;
  return steps;
}

}  // namespace

Quantity::Quantity(Nanos nanos, Notation notation) : nanos_(nanos), notation_(notation) {
  if (nanos > largest || nanos < -largest) overflow();
}

std::optional<Quantity> Quantity::parse(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  std::string digits(text.substr(0, text.find_first_not_of("0123456789.")));
  const std::string_view suffix = text.substr(digits.size());

  std::int64_t exponent = 0;
  if (const auto point = digits.find('.'); point != std::string::npos) {
    digits.erase(point, 1);
    exponent = -static_cast<std::int64_t>(digits.size() - point);
  }
  if (digits.empty() || digits.find('.') != std::string::npos) return std::nullopt;

  Notation notation = Notation::decimal;
  if (const auto thousands = indexOf(suffix, decimalSuffixes)) {
    exponent += 3 * *thousands - nanoDigits;
  } else if (const auto kibis = indexOf(suffix, binarySuffixes)) {
    notation = Notation::binary;
    for (int i = 0; i < *kibis; ++i) multiplyByKibi(digits);
  } else if (const auto tens = exponentOf(suffix)) {
    notation = Notation::exponent;
    exponent += *tens;
  } else {
    return std::nullopt;
  }
  const Nanos size = scaled(digits, exponent + nanoDigits);
  return Quantity(negative ? -size : size, notation);
}

Quantity Quantity::whole(std::int64_t count) { return {count * one, Notation::decimal}; }

std::string Quantity::toString() const {
  if (nanos_ == 0) return "0";
  Nanos size = nanos_ < 0 ? -nanos_ : nanos_;
  std::string suffix;
  if (notation_ == Notation::binary && size % one == 0 && size >= kibi * one) {
    size /= one;
    suffix = binarySuffixes.at(reduce(size, kibi, binarySuffixes.size()));
  } else {
    const std::size_t thousands = reduce(size, 1000, decimalSuffixes.size());
    suffix = decimalSuffixes.at(thousands);
    if (notation_ == Notation::exponent && !suffix.empty()) {
      suffix = "e" + std::to_string(3 * static_cast<int>(thousands) - nanoDigits);
    }
  }
  return (nanos_ < 0 ? "-" : "") + digitsOf(size) + suffix;
}

Quantity Quantity::roundedToMilli() const {
  constexpr Nanos milli = one / 1000;
  const Nanos rest = nanos_ % milli;
  return {nanos_ - rest + (rest > 0 ? milli : 0), notation_};
}

std::int64_t Quantity::roundedUp() const {
  return static_cast<std::int64_t>(nanos_ / one + (nanos_ % one > 0 ? 1 : 0));
}

Quantity operator+(Quantity left, Quantity right) {
  return {left.nanos_ + right.nanos_, left.nanos_ != 0 ? left.notation_ : right.notation_};
}

Quantity operator-(Quantity left, Quantity right) { return left + right * -1; }

Quantity operator*(Quantity quantity, std::int64_t times) {
  Nanos product = 0;
  if (__builtin_mul_overflow(quantity.nanos_, Nanos{times}, &product)) overflow();
  return {product, quantity.notation_};
}

}  // namespace gangline
