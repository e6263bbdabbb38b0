#include "manifest/unicode.hpp"

#include <iterator>

#include <boost/locale/utf.hpp>

namespace gangline {
namespace {

namespace utf = boost::locale::utf;

bool isDecoded(utf::code_point code) { return code != utf::illegal && code != utf::incomplete; }

std::optional<std::string> fromUtf16(std::string_view bytes, bool bigEndian) {
  if (bytes.size() % 2 != 0) return std::nullopt;
  std::u16string units;
  for (std::size_t i = 0; i < bytes.size(); i += 2) {
    const unsigned high = static_cast<unsigned char>(bytes[bigEndian ? i : i + 1]);
    const unsigned low = static_cast<unsigned char>(bytes[bigEndian ? i + 1 : i]);
    units += static_cast<char16_t>(high << 8U | low);
  }
  std::string text;
  for (auto next = units.cbegin(); next != units.cend();) {
    const auto code = utf::utf_traits<char16_t>::decode(next, units.cend());
    if (!isDecoded(code)) return std::nullopt;
    utf::utf_traits<char>::encode(code, std::back_inserter(text));
  }
  return text;
}

}  // namespace

std::optional<Character> firstCharacter(std::string_view text) {
  const auto* next = text.begin();
  const auto code = utf::utf_traits<char>::decode(next, text.end());
  if (!isDecoded(code)) return std::nullopt;
  return Character{code, static_cast<std::size_t>(next - text.begin())};
}

bool isVisible(char32_t code) {
  const auto within = [code](char32_t first, char32_t last) { return code >= first && code <= last; };
  return !within(0, 0x1f) && !within(0x7f, 0x9f) && !within(0x2028, 0x202e) && !within(0x2066, 0x2069) &&
         code != 0xfeff && !within(0xfffe, 0xffff);
}

std::size_t findInvalidUtf8(std::string_view text) {
  for (const auto* next = text.begin(); next != text.end();) {
    const auto offset = static_cast<std::size_t>(next - text.begin());
    if (!isDecoded(utf::utf_traits<char>::decode(next, text.end()))) return offset;
  }
  return std::string_view::npos;
}

std::optional<std::string> toUtf8(std::string bytes) {
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) {
    return fromUtf16(std::string_view(bytes).substr(2), bytes.front() == '\xfe');
  }
  if (bytes.starts_with("\xef\xbb\xbf")) bytes.erase(0, 3);
  return bytes;
}

}  // namespace gangline
