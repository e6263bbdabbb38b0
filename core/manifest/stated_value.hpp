#pragma once

#include <string>

#include "manifest/field.hpp"

namespace gangline {

/// A value that a manifest states, and where. Empty when it does not.
struct StatedValue {
  std::string value;
  Origin origin;

  static StatedValue of(const Field& field) { return {field.text(), field.origin()}; }

  explicit operator bool() const { return !value.empty(); }

  /// Takes `field`'s text if it has any. Throws if that differs from what is already stated.
  void add(const Field& field);
};

/// The first of `fields` that has any text, or nullptr.
const FieldPath* firstStated(const Json& holder, const std::vector<FieldPath>& fields);

}  // namespace gangline
