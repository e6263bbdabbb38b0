#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gangline/json.hpp"
#include "manifest/origin.hpp"

namespace gangline {

/// A view of one field, which may be absent. Asking for a type that it does not have throws an Error
/// that says where it is. The tree and the origin must outlive the view.
class Field {
 public:
  Field(const Json& root, const Origin& origin) : Field(root.is_null() ? nullptr : &root, &origin, {}) {}
  Field(const Json& root, Origin&& origin) = delete;

  Field operator[](std::string_view key) const;
  [[nodiscard]] Field at(const FieldPath& path) const;

  explicit operator bool() const { return value_ != nullptr; }
  /// Null when absent.
  [[nodiscard]] const Json& json() const;
  [[nodiscard]] const FieldPath& path() const { return path_; }
  [[nodiscard]] const std::string& key() const { return path_.last(); }
  [[nodiscard]] Origin origin() const { return origin_->at(path_); }

  // An absent field reads as empty.
  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::optional<bool> boolean() const;
  [[nodiscard]] std::optional<int> count(int least, int most) const;
  [[nodiscard]] std::vector<Field> elements() const;
  [[nodiscard]] std::vector<Field> members() const;
  [[nodiscard]] std::vector<std::string> texts() const;

  /// Returns the text, or "" if the field is absent. Throws if the text is not one of `choices`.
  [[nodiscard]] std::string choice(const std::vector<std::string>& choices) const;
  [[nodiscard]] std::string requiredText() const;

  /// Refuses a key that is not one of `known`, and suggests the nearest.
  void allowOnly(const std::vector<std::string>& known) const;
  void requireMapping() const;

  [[noreturn]] void fail(std::string message) const;

 private:
  Field(const Json* value, const Origin* origin, FieldPath path)
      : value_(value), origin_(origin), path_(std::move(path)) {}
  [[nodiscard]] Field inner(const Json& value, std::string_view segment) const;
  [[noreturn]] void failType(std::string_view wanted, std::string_view remedy = "") const;

  const Json* value_;
  const Origin* origin_;
  FieldPath path_;
};

/// A value and where it came from.
struct Parsed {
  Json value;
  Origin origin;

  [[nodiscard]] Field root() const { return {value, origin}; }
};

}  // namespace gangline
