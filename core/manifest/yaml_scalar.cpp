#include "manifest/yaml_scalar.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <limits>

#include <fmt/core.h>

#include "manifest/tree_builder.hpp"

namespace gangline {
namespace {

using namespace std::string_view_literals;

constexpr std::array nullWords = {""sv, "~"sv, "null"sv, "Null"sv, "NULL"sv};
constexpr std::array trueWords = {"y"sv,    "Y"sv,    "yes"sv, "Yes"sv, "YES"sv, "true"sv,
                                  "True"sv, "TRUE"sv, "on"sv,  "On"sv,  "ON"sv};
constexpr std::array falseWords = {"n"sv,     "N"sv,     "no"sv,  "No"sv,  "NO"sv, "false"sv,
                                   "False"sv, "FALSE"sv, "off"sv, "Off"sv, "OFF"sv};
constexpr std::array infinityWords = {".inf"sv, ".Inf"sv, ".INF"sv};
constexpr std::array notANumberWords = {".nan"sv, ".NaN"sv, ".NAN"sv};

bool isOneOf(std::string_view text, const auto& words) {
  return std::ranges::find(words, text) != words.end();
}

int takeBase(std::string_view& digits) {
  if (digits.size() < 2 || digits.front() != '0') return 10;
  const int letter = std::tolower(static_cast<unsigned char>(digits[1]));
  if (letter != 'x' && letter != 'o' && letter != 'b') return 8;
  digits.remove_prefix(2);
  if (letter == 'x') return 16;
  return letter == 'o' ? 8 : 2;
}

std::optional<Json> integer(std::string_view digits, bool negative) {
  const int base = takeBase(digits);
  std::uint64_t size = 0;
  const auto [end, failure] = std::from_chars(digits.begin(), digits.end(), size, base);
  if (failure != std::errc() || end != digits.end()) return std::nullopt;
  constexpr std::uint64_t largest = std::numeric_limits<std::int64_t>::max();
  if (size <= largest + (negative ? 1 : 0)) {
    return Json(static_cast<std::int64_t>(negative ? 0 - size : size));
  }
  return Json(negative ? -static_cast<double>(size) : static_cast<double>(size));
}

std::optional<Json> decimal(std::string_view digits, bool negative) {
  // from_chars would also take "inf", "nan" and a second sign.
  if (digits.find_first_of(".0123456789") != 0) return std::nullopt;
  double size = 0;
  const auto [end, failure] = std::from_chars(digits.begin(), digits.end(), size);
  if (failure != std::errc() || end != digits.end()) return std::nullopt;
  return number(negative ? -size : size);
}

std::optional<Json> numeric(std::string_view text) {
  const bool negative = text.front() == '-';
  if (text.starts_with("._")) return std::nullopt;
  if (isOneOf(text, notANumberWords)) return Json(std::numeric_limits<double>::quiet_NaN());
  if (negative || text.front() == '+') text.remove_prefix(1);
  if (isOneOf(text, infinityWords)) return Json(std::numeric_limits<double>::infinity());
  std::string digits(text);
  std::erase(digits, '_');
  if (auto whole = integer(digits, negative)) return whole;
  return decimal(digits, negative);
}

}  // namespace

std::optional<Json> typedScalar(std::string_view text) {
  const char first = text.empty() ? '~' : text.front();
  if ((first >= '0' && first <= '9') || first == '+' || first == '-' || first == '.') return numeric(text);
  if (text.size() > "false"sv.size() || "~nNyYtToOfF"sv.find(first) == std::string_view::npos)
    return std::nullopt;
  if (isOneOf(text, nullWords)) return Json(nullptr);
  if (isOneOf(text, trueWords)) return Json(true);
  if (isOneOf(text, falseWords)) return Json(false);
  return std::nullopt;
}

std::string keyText(Json key) {
  if (key.is_string()) return std::move(key.get_ref<std::string&>());
  if (key.is_number_float()) return fmt::format("{}", key.get<float>());
  if (key.is_null() || key.is_structured()) throw SyntaxError("a key must be a string; quote it");
  return key.dump();
}

}  // namespace gangline
