#pragma once

// Kubernetes' rules for names. Header-only, so that gangline and its plugins share them.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace gangline {

inline constexpr std::size_t maxLabelLength = 63;
inline constexpr std::size_t maxSubdomainLength = 253;

namespace detail {

constexpr bool isLowerAlphanumeric(char c) { return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9'); }
constexpr bool isUpper(char c) { return c >= 'A' && c <= 'Z'; }
constexpr bool isAlphanumeric(char c) { return isLowerAlphanumeric(c) || isUpper(c); }

constexpr bool isDnsWord(std::string_view text) {
  return !text.empty() && text.front() != '-' && text.back() != '-' &&
         std::ranges::all_of(text, [](char c) { return isLowerAlphanumeric(c) || c == '-'; });
}

}  // namespace detail

/// Lower-case letters, digits and inner `-`; at most 63. The rule for namespaces and host names.
constexpr bool isDnsLabel(std::string_view text) {
  return text.size() <= maxLabelLength && detail::isDnsWord(text);
}

/// DNS words (lower-case letters, digits and inner `-`) joined by dots; at most 253 characters. The rule for
/// most objects' names.
constexpr bool isDnsSubdomain(std::string_view text) {
  if (text.size() > maxSubdomainLength) return false;
  for (auto dot = text.find('.'); dot != std::string_view::npos; dot = text.find('.')) {
    if (!detail::isDnsWord(text.substr(0, dot))) return false;
    text.remove_prefix(dot + 1);
  }
  return detail::isDnsWord(text);
}

/// Empty, or letters, digits and inner `-`, `_` and `.`; at most 63.
constexpr bool isLabelValue(std::string_view text) {
  const auto allowed = [](char c) { return detail::isAlphanumeric(c) || c == '-' || c == '_' || c == '.'; };
  return text.empty() || (text.size() <= maxLabelLength && detail::isAlphanumeric(text.front()) &&
                          detail::isAlphanumeric(text.back()) && std::ranges::all_of(text, allowed));
}

/// The key of a label or annotation: `name` or `dns.prefix/name`.
constexpr bool isMetadataKey(std::string_view text) {
  if (const auto slash = text.find('/'); slash != std::string_view::npos) {
    if (!isDnsSubdomain(text.substr(0, slash))) return false;
    text.remove_prefix(slash + 1);
  }
  return !text.empty() && isLabelValue(text);
}

/// Up to 16 hexadecimal digits of the 64-bit FNV-1a hash of `text`, lowest first.
/// Names and records on clusters hold these, so the function must never change.
inline std::string fingerprint(std::string_view text, std::size_t digits) {
  std::uint64_t hash = 0xcbf29ce484222325U;
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3U;
  hash ^= hash >> 32U;  // FNV's low bits mix poorly.
  constexpr std::string_view hex = "0123456789abcdef";
  std::string result;
  for (; result.size() < digits; hash >>= 4U) result += hex[hash & 0xfU];
  return result;
}

/// A DNS label that starts like `stem` and ends in a fingerprint of `identity`.
inline std::string uniqueName(std::string_view stem, std::string_view identity) {
  constexpr std::size_t digits = 10;
  std::string name;
  for (const char c : stem.substr(0, maxLabelLength - digits - 1)) {
    if (detail::isAlphanumeric(c)) {
      name += detail::isUpper(c) ? static_cast<char>(c - 'A' + 'a') : c;
    } else if (!name.empty() && name.back() != '-') {
      name += '-';
    }
  }
  if (!name.empty() && name.back() != '-') name += '-';
  return name + fingerprint(identity, digits);
}

/// Returns `text` if it is a valid label value, and otherwise a valid value derived from it.
inline std::string asLabelValue(std::string_view text) {
  return isLabelValue(text) ? std::string(text) : uniqueName(text, text);
}

}  // namespace gangline
