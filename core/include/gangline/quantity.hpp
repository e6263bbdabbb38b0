#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <compare>
#include <cstdint>
#include <limits>
#include <optional>
#include <ranges>
#include <stdexcept>
#include <string>
#include <string_view>

namespace gangline {

/// A Kubernetes quantity, such as `500m`, `2Gi` or `1e3`: exact to a billionth, and at most 2^63 - 1 in size.
/// Whatever would be larger throws std::overflow_error.
class Quantity {
 public:
  Quantity() = default;

  /// Empty if `text` is not a quantity. As in Kubernetes, finer digits round away from zero.
  static std::optional<Quantity> parse(std::string_view text);

  static Quantity whole(std::int64_t count);

  /// Kubernetes' canonical form, in the notation of the first operand that was not zero.
  [[nodiscard]] std::string toString() const;

  /// Rounded up to a thousandth, as the API server stores a container's requests.
  [[nodiscard]] Quantity roundedToMilli() const;
  /// Rounded up to a whole number.
  [[nodiscard]] std::int64_t roundedUp() const;

  friend Quantity operator+(Quantity left, Quantity right);
  friend Quantity operator-(Quantity left, Quantity right);
  friend Quantity operator*(Quantity quantity, std::int64_t times);

  friend bool operator==(Quantity left, Quantity right) { return left.nanos_ == right.nanos_; }
  friend std::strong_ordering operator<=>(Quantity left, Quantity right) {
    return left.nanos_ <=> right.nanos_;
  }

 private:
  using Nanos = __int128_t;
  enum class Notation : std::uint8_t { decimal, binary, exponent };

  Quantity(Nanos nanos, Notation notation);

  Nanos nanos_ = 0;
  Notation notation_ = Notation::decimal;
};

// All of it is in this header, since plugins have no library to link.
namespace quantity_detail {

using Nanos = __int128_t;

inline constexpr int nanoDigits = 9;
inline constexpr Nanos one = 1'000'000'000;
inline constexpr Nanos largest = std::numeric_limits<std::int64_t>::max() * one;
inline constexpr int kibi = 1024;

/// From 10^-9 in steps of 1000, and from 1 in steps of 1024.
inline constexpr std::array<std::string_view, 10> decimalSuffixes = {"n", "u", "m", "",  "k",
                                                                     "M", "G", "T", "P", "E"};
inline constexpr std::array<std::string_view, 7> binarySuffixes = {"", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"};

[[noreturn]] inline void overflow() { throw std::overflow_error("the quantity is above 2^63 - 1"); }

std::optional<int> indexOf(std::string_view suffix, const auto& suffixes) {
  const auto found = std::ranges::find(suffixes, suffix);
  if (found == suffixes.end()) return std::nullopt;
  return static_cast<int>(found - suffixes.begin());
}

inline std::optional<int> exponentOf(std::string_view suffix) {
  if (!suffix.starts_with('e') && !suffix.starts_with('E')) return std::nullopt;
  suffix.remove_prefix(suffix.substr(1).starts_with('+') && !suffix.substr(2).starts_with('-') ? 2 : 1);
  int exponent = 0;
  const auto [end, failure] = std::from_chars(suffix.begin(), suffix.end(), exponent);
  if (failure != std::errc() || end != suffix.end()) return std::nullopt;
  return exponent;
}

/// Long multiplication, since a fraction may have more digits than any integer type.
inline void multiplyByKibi(std::string& digits) {
  int carry = 0;
  for (char& digit : std::views::reverse(digits)) {
    carry += (digit - '0') * kibi;
    digit = static_cast<char>('0' + carry % 10);
    carry /= 10;
  }
  digits.insert(0, std::to_string(carry));
}

/// `digits` x 10^`exponent`, rounded up to a whole number.
inline Nanos scaled(std::string_view digits, std::int64_t exponent) {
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

inline std::string digitsOf(Nanos value) {
  std::string digits;
  for (; value != 0; value /= 10) digits += static_cast<char>('0' + static_cast<int>(value % 10));
  return {digits.rbegin(), digits.rend()};
}

/// Divides `value` by `base` as often as that is exact and a suffix is left; returns how often.
inline std::size_t reduce(Nanos& value, int base, std::size_t suffixes) {
  std::size_t steps = 0;
  for (; steps + 1 < suffixes && value % base == 0; ++steps) value /= base;
  return steps;
}

}  // namespace quantity_detail

inline Quantity::Quantity(Nanos nanos, Notation notation) : nanos_(nanos), notation_(notation) {
  using namespace quantity_detail;
  if (nanos > largest || nanos < -largest) overflow();
}

inline std::optional<Quantity> Quantity::parse(std::string_view text) {
  using namespace quantity_detail;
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

inline Quantity Quantity::whole(std::int64_t count) {
  return {count * quantity_detail::one, Notation::decimal};
}

inline std::string Quantity::toString() const {
  using namespace quantity_detail;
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

inline Quantity Quantity::roundedToMilli() const {
  using namespace quantity_detail;
  constexpr Nanos milli = one / 1000;
  const Nanos rest = nanos_ % milli;
  return {nanos_ - rest + (rest > 0 ? milli : 0), notation_};
}

inline std::int64_t Quantity::roundedUp() const {
  using namespace quantity_detail;
  return static_cast<std::int64_t>(nanos_ / one + (nanos_ % one > 0 ? 1 : 0));
}

inline Quantity operator+(Quantity left, Quantity right) {
  return {left.nanos_ + right.nanos_, left.nanos_ != 0 ? left.notation_ : right.notation_};
}

inline Quantity operator-(Quantity left, Quantity right) { return left + right * -1; }

inline Quantity operator*(Quantity quantity, std::int64_t times) {
  using namespace quantity_detail;
  Nanos product = 0;
  if (__builtin_mul_overflow(quantity.nanos_, Nanos{times}, &product)) overflow();
  return {product, quantity.notation_};
}

}  // namespace gangline
