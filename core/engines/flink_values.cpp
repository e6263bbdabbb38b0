#include "engines/flink_values.hpp"

#include <algorithm>
#include <array>

#include "engines/sizing.hpp"
#include "manifest/text.hpp"

namespace gangline {
namespace {

bool isWithin(std::string_view text, char first, char last) {
  return text.size() >= 2 && text.front() == first && text.back() == last;
}

std::string_view inside(std::string_view text) { return text.substr(1, text.size() - 2); }

std::string unquoted(std::string_view text) {
  text = trim(text);
  return std::string(isWithin(text, '\'', '\'') || isWithin(text, '"', '"') ? inside(text) : text);
}

/// The parts that are not blank. A separator within quotes or braces is text.
std::vector<std::string_view> splitOutsideQuotes(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  char closer = 0;
  std::size_t start = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (closer != 0) {
      if (c == closer) closer = 0;
    } else if (c == '\'' || c == '"' || c == '{') {
      closer = c == '{' ? '}' : c;
    } else if (c == separator) {
      parts.push_back(text.substr(start, i - start));
      start = i + 1;
    }
  }
  parts.push_back(text.substr(start));
  std::erase_if(parts, [](std::string_view part) { return trim(part).empty(); });
  return parts;
}

}  // namespace

std::optional<std::int64_t> parseFlinkMemory(std::string_view text) {
  constexpr std::array<std::array<std::string_view, 3>, 5> units = {{{"", "b", "bytes"},
                                                                     {"k", "kb", "kibibytes"},
                                                                     {"m", "mb", "mebibytes"},
                                                                     {"g", "gb", "gibibytes"},
                                                                     {"t", "tb", "tebibytes"}}};
  const auto size = SizeText::split(text);
  for (std::size_t power = 0; size && power < units.size(); ++power) {
    if (std::ranges::count(units.at(power), trim(size->unit)) > 0) return size->bytesAt(power);
  }
  return std::nullopt;
}

std::vector<std::string> splitFlinkList(std::string_view text) {
  text = trim(text);
  const bool isFlow = isWithin(text, '[', ']');
  std::vector<std::string> elements;
  for (const auto part : splitOutsideQuotes(isFlow ? inside(text) : text, isFlow ? ',' : ';')) {
    elements.push_back(unquoted(part));
  }
  return elements;
}

Properties::Entries splitFlinkMap(const Property& packed) {
  Properties::Entries entries;
  if (!packed.text) return entries;
  const std::string_view text = trim(*packed.text);
  for (const auto entry : splitOutsideQuotes(isWithin(text, '{', '}') ? inside(text) : text, ',')) {
    const std::string pair =
        splitOutsideQuotes(entry, ':').size() == 1 ? unquoted(entry) : std::string(entry);
    const auto colon = pair.find(':');
    if (colon == npos) packed.fail("a map such as a:1,b:2");
    entries[unquoted(pair.substr(0, colon))] = {unquoted(pair.substr(colon + 1)), packed.origin};
  }
  return entries;
}

Properties::Entries flinkMapAt(const Properties& conf, const std::string& key) {
  return conf[key] ? splitFlinkMap(conf[key]) : conf.under(key + ".");
}

}  // namespace gangline
