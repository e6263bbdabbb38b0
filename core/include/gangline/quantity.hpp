#pragma once

#include <compare>
#include <cstdint>
#include <optional>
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

}  // namespace gangline
