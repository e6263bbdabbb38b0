#include "capacity/device_selector.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdint>
#include <string>

#include "capacity/amounts.hpp"
#include "manifest/text.hpp"
#include "manifest/tree.hpp"

namespace gangline {
namespace {

/// Reads and evaluates in one pass. A null value is one that CEL would fail on.
class Evaluation {
 public:
  Evaluation(std::string_view text, std::string_view driver, const Json& device)
      : rest_(text), driver_(driver), device_(device) {}

  std::optional<bool> run() {
    const Json result = disjunction(0);
    return isUnderstood_ && trim(rest_).empty() && result.is_boolean() ? std::optional(result.get<bool>())
                                                                       : std::nullopt;
  }

 private:
  static constexpr int mostNesting = 32;

  /// In CEL, an operand that decides the result does so even if the other fails.
  static Json combined(const Json& left, const Json& right, bool decisive) {
    if (left == decisive || right == decisive) return decisive;
    return left.is_boolean() && right.is_boolean() ? Json(!decisive) : Json();
  }

  Json disjunction(int depth) {
    Json result = conjunction(depth);
    while (accept("||")) result = combined(result, conjunction(depth), true);
    return result;
  }

  Json conjunction(int depth) {
    Json result = comparison(depth);
    while (accept("&&")) result = combined(result, comparison(depth), false);
    return result;
  }

  Json comparison(int depth) {
    Json left = operand(depth);
    constexpr std::array<std::string_view, 6> signs = {"==", "!=", "<=", ">=", "<", ">"};
    const auto* sign = std::ranges::find_if(signs, [&](std::string_view one) { return accept(one); });
    if (sign == signs.end()) return left;
    const Json right = operand(depth);
    const bool areAlike = (left.is_number() && right.is_number()) || left.type() == right.type();
    if (left.is_null() || !areAlike) return nullptr;
    if (left == right) return sign->ends_with('=') && *sign != "!=";
    return *sign == "!=" || sign->front() == (left < right ? '<' : '>');
  }

  Json operand(int depth) {
    if (depth < mostNesting && accept("(")) {
      Json inner = disjunction(depth + 1);
      expect(")");
      return inner;
    }
    if (accept("device.driver")) return driver_;
    if (accept("device.attributes")) return attribute();
    if (accept("device.capacity")) return capacityComparison();
    if (rest_.starts_with('"') || rest_.starts_with('\'')) return quoted();
    const std::string_view text = word();
    if (text == "true" || text == "false") return text == "true";
    const auto number = parseNumber<std::int64_t>(text);
    isUnderstood_ = isUnderstood_ && number;
    return number.value_or(0);
  }

  Json attribute() {
    const Json* typed = entryOf("attributes");
    for (const char* type : {"string", "int", "bool"}) {
      if (const Json* value = typed != nullptr ? child(*typed, type) : nullptr) return *value;
    }
    return nullptr;
  }

  Json capacityComparison() {
    const Json* entry = entryOf("capacity");
    for (const char* token : {".compareTo", "(", "quantity", "("}) expect(token);
    const ResourceList wanted = resourcesIn({{"value", quoted()}});
    for (const char* token : {")", ")"}) expect(token);
    const ResourceList has = resourcesIn(entry != nullptr ? *entry : Json());
    if (!has.has("value") || !wanted.has("value")) return nullptr;
    if (has.get("value") == wanted.get("value")) return 0;
    return has.get("value") < wanted.get("value") ? -1 : 1;
  }

  /// Reads `["domain"].name`. A name without a domain is in the driver's.
  const Json* entryOf(const char* map) {
    expect("[");
    const std::string domain = quoted();
    expect("]");
    const bool isIndexed = accept("[");
    if (!isIndexed) expect(".");
    const std::string name = isIndexed ? quoted() : std::string(word());
    if (isIndexed) expect("]");
    const Json* entry = find(device_, {map, domain + "/" + name});
    return entry == nullptr && domain == driver_ ? find(device_, {map, name}) : entry;
  }

  std::string quoted() {
    rest_ = trim(rest_);
    const auto end = rest_.find_first_of("'\"") == 0 ? rest_.find(rest_.front(), 1) : npos;
    if (end == npos || rest_.substr(0, end).find('\\') != npos) {
      isUnderstood_ = false;
      return "";
    }
    std::string text(rest_.substr(1, end - 1));
    rest_.remove_prefix(end + 1);
    return text;
  }

  std::string_view word() {
    const auto isPart = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
    const std::string_view text(rest_.begin(), std::ranges::find_if_not(rest_, isPart));
    rest_.remove_prefix(text.size());
    return text;
  }

  bool accept(std::string_view token) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    if (!isUnderstood_ || !rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) { isUnderstood_ = accept(token); }

  std::string_view rest_;
  std::string_view driver_;
  const Json& device_;
  bool isUnderstood_ = true;
};

}  // namespace

std::optional<bool> selects(std::string_view expression, std::string_view driver, const Json& device) {
  return Evaluation(expression, driver, device).run();
}

}  // namespace gangline
