#pragma once

#include <functional>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gangline/quantity.hpp"
#include "manifest/field.hpp"

namespace gangline {

/// One of an engine's settings. The engines keep every value as text, so each accessor parses the text, and
/// may throw an Error that says where the value was given. An absent setting reads as empty.
struct Property {
  std::optional<std::string> text;
  Origin origin = {};

  /// Empty if `field` is absent.
  static Property of(const Field& field);

  explicit operator bool() const { return text.has_value(); }

  [[nodiscard]] std::optional<int> count(int least, int most) const;
  [[nodiscard]] std::optional<bool> flag() const;
  /// A number from 0 up to `most`.
  [[nodiscard]] std::optional<double> fraction(double most) const;
  [[nodiscard]] std::optional<Quantity> quantity() const;

  [[noreturn]] void fail(std::string_view wanted) const;
};

/// An engine's configuration: dotted keys, from wherever they were given.
class Properties {
 public:
  using Entries = std::map<std::string, Property, std::less<>>;

  /// An error that concerns no single key points at `whole`.
  explicit Properties(Origin whole = {}) : absent_{std::nullopt, std::move(whole)} {}

  /// Adds a mapping's values. Nested keys are joined with dots.
  void addAll(const Field& mapping, const std::string& prefix = "");
  void setIfGiven(const std::string& key, const Field& field);
  void set(const std::string& key, Property property) { entries_[key] = std::move(property); }

  void unset(const std::string& key) { entries_.erase(key); }

  const Property& operator[](std::string_view key) const;
  /// The first of `keys` that is set.
  [[nodiscard]] const Property& firstOf(std::initializer_list<std::string_view> keys) const;
  /// Returns the entries whose keys start with `prefix`, with the prefix removed from each key.
  [[nodiscard]] Entries under(std::string_view prefix) const;
  [[nodiscard]] const Origin& origin() const { return absent_.origin; }

 private:
  Entries entries_;
  Property absent_;
};

/// The entries of a Java properties file, as a mapping.
Json readJavaProperties(std::string_view text);

}  // namespace gangline
