#include "engines/properties.hpp"

#include <cmath>
#include <stdexcept>

#include <fmt/core.h>

#include "manifest/text.hpp"
#include "manifest/tree.hpp"

namespace gangline {
namespace {

/// Reads up to the end of a line that no backslash continues; for a key, up to its separator too.
std::string takeUnescaped(std::string_view& text, std::string_view ends) {
  std::string word;
  for (; !text.empty() && ends.find(text.front()) == npos; text.remove_prefix(1)) {
    if (text.front() != '\\') {
      word += text.front();
      continue;
    }
    if (text.size() == 1) continue;
    text.remove_prefix(1);
    const auto control = std::string_view("tnrf").find(text.front());
    if (text.front() == '\n' || text.front() == '\r') {
      text.remove_prefix(std::min(text.find_first_not_of(" \t\f\r\n"), text.size()) - 1);
    } else if (text.front() == 'u') {
      word += "\\u";  // Left as it is: nothing that sizes a pod has one.
    } else {
      word += control == npos ? text.front() : std::string_view("\t\n\r\f")[control];
    }
  }
  return word;
}

}  // namespace

Property Property::of(const Field& field) {
  return {field ? std::optional(plainText(field.json())) : std::nullopt, field.origin()};
}

std::optional<int> Property::count(int least, int most) const {
  if (!text) return std::nullopt;
  const auto number = parseNumber<int>(trim(*text));
  if (!number || *number < least || *number > most) {
    fail(fmt::format("a whole number from {} to {}", least, most));
  }
  return number;
}

std::optional<bool> Property::flag() const {
  if (!text) return std::nullopt;
  const std::string word = lowerCase(std::string(trim(*text)));
  if (word != "true" && word != "false") fail("true or false");
  return word == "true";
}

std::optional<double> Property::fraction(double most) const {
  if (!text) return std::nullopt;
  const auto number = parseNumber<double>(trim(*text));
  if (!number || std::isnan(*number) || *number < 0 || *number > most) {
    fail(fmt::format("a number from 0 to {}", most));
  }
  return number;
}

std::optional<Quantity> Property::quantity() const {
  if (!text) return std::nullopt;
  try {
    const auto amount = Quantity::parse(trim(*text));
    if (amount && *amount >= Quantity()) return amount->roundedToMilli();
  } catch (const std::overflow_error&) {
    fail("at most 2^63 - 1");
  }
  fail("an amount such as 2, 0.5 or 500m");
}

void Property::fail(std::string_view wanted) const {
  throw origin.error(fmt::format("must be {}, not {}", wanted, inQuotes(text.value_or(""))));
}

void Properties::addAll(const Field& mapping, const std::string& prefix) {
  for (const auto& entry : mapping.members()) {
    if (entry.json().is_object()) {
      addAll(entry, prefix + entry.key() + ".");
    } else {
      setIfGiven(prefix + entry.key(), entry);
    }
  }
}

void Properties::setIfGiven(const std::string& key, const Field& field) {
  if (!isBlank(field.json())) set(key, Property::of(field));
}

const Property& Properties::operator[](std::string_view key) const {
  const auto found = entries_.find(key);
  return found == entries_.end() ? absent_ : found->second;
}

const Property& Properties::firstOf(std::initializer_list<std::string_view> keys) const {
  for (const auto key : keys) {
    if (const Property& property = (*this)[key]) return property;
  }
  return absent_;
}

Properties::Entries Properties::under(std::string_view prefix) const {
  Entries found;
  for (auto entry = entries_.lower_bound(prefix); entry != entries_.end() && entry->first.starts_with(prefix);
       ++entry) {
    found.emplace(entry->first.substr(prefix.size()), entry->second);
  }
  return found;
}

Json readJavaProperties(std::string_view text) {
  const auto skipTo = [&](std::size_t position) { text.remove_prefix(std::min(position, text.size())); };
  std::map<std::string, std::string> entries;
  for (skipTo(text.find_first_not_of(" \t\f\r\n")); !text.empty();
       skipTo(text.find_first_not_of(" \t\f\r\n"))) {
    if (text.front() == '#' || text.front() == '!') {
      skipTo(text.find_first_of("\r\n"));
      continue;
    }
    const std::string key = takeUnescaped(text, "=: \t\f\r\n");
    skipTo(text.find_first_not_of(" \t\f"));
    if (text.starts_with('=') || text.starts_with(':')) skipTo(text.find_first_not_of(" \t\f", 1));
    entries[key] = takeUnescaped(text, "\r\n");
  }
  Json mapping = Json::object();
  for (auto& [key, value] : entries) mapping.get_ref<Json::object_t&>().emplace_back(key, std::move(value));
  return mapping;
}

}  // namespace gangline
