#include "manifest/field.hpp"

#include <algorithm>
#include <cstdint>

#include <fmt/core.h>

#include "manifest/text.hpp"
#include "manifest/tree.hpp"

namespace gangline {

Field Field::inner(const Json& value, std::string_view segment) const {
  return {value.is_null() ? nullptr : &value, origin_, path_ / segment};
}

Field Field::operator[](std::string_view key) const {
  requireMapping();
  return {child(json(), key), origin_, path_ / key};
}

Field Field::at(const FieldPath& path) const {
  Field field = *this;
  for (const auto& segment : path.segments()) {
    const bool isInList = field.json().is_array() && FieldPath::isElement(segment);
    field = isInList ? Field(child(field.json(), segment), origin_, field.path_ / segment) : field[segment];
  }
  return field;
}

const Json& Field::json() const {
  static const Json absent;
  return value_ != nullptr ? *value_ : absent;
}

std::string Field::text() const {
  if (value_ == nullptr) return {};
  if (!value_->is_string()) failType("a string", value_->is_structured() ? "" : "; put it in quotes");
  return value_->get<std::string>();
}

std::string Field::requiredText() const {
  std::string result = text();
  if (result.empty()) fail("is required; add it");
  return result;
}

std::string Field::choice(const std::vector<std::string>& choices) const {
  std::string result = text();
  if (value_ != nullptr && std::ranges::find(choices, result) == choices.end()) {
    fail(fmt::format("{} is not allowed; {}", inQuotes(result), suggest(result, choices)));
  }
  return result;
}

std::optional<bool> Field::boolean() const {
  if (value_ == nullptr) return std::nullopt;
  if (!value_->is_boolean()) failType("true or false");
  return value_->get<bool>();
}

std::optional<int> Field::count(int least, int most) const {
  if (value_ == nullptr) return std::nullopt;
  if (!value_->is_number_integer() || value_->get<std::int64_t>() < least ||
      value_->get<std::int64_t>() > most) {
    failType(fmt::format("a whole number from {} to {}", least, most),
             value_->is_string() ? "; use no quotes" : "");
  }
  return value_->get<int>();
}

std::vector<Field> Field::elements() const {
  std::vector<Field> result;
  if (value_ == nullptr) return result;
  if (!value_->is_array()) failType("a list");
  for (const auto& element : *value_) result.push_back(inner(element, std::to_string(result.size())));
  return result;
}

std::vector<Field> Field::members() const {
  std::vector<Field> result;
  if (value_ == nullptr) return result;
  requireMapping();
  for (const auto& [key, value] : value_->get_ref<const Json::object_t&>()) {
    result.push_back(inner(value, key));
  }
  return result;
}

std::vector<std::string> Field::texts() const {
  std::vector<std::string> result;
  for (const auto& element : elements()) result.push_back(element.requiredText());
  return result;
}

void Field::allowOnly(const std::vector<std::string>& known) const {
  for (const auto& member : members()) {
    if (std::ranges::find(known, member.key()) == known.end()) {
      member.fail("unknown key; " + suggest(member.key(), known));
    }
  }
}

void Field::requireMapping() const {
  if (value_ != nullptr && !value_->is_object()) failType("a mapping");
}

void Field::fail(std::string message) const { throw origin_->error(std::move(message), path_); }

void Field::failType(std::string_view wanted, std::string_view remedy) const {
  std::string found = value_->is_object() ? "a mapping" : "a list";
  if (value_->is_primitive()) found = value_->is_string() ? inQuotes(plainText(*value_)) : value_->dump();
  fail(fmt::format("must be {}, not {}{}", wanted, found, remedy));
}

}  // namespace gangline
