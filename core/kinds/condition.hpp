#pragma once

#include <optional>
#include <string>
#include <vector>

#include "manifest/field.hpp"

namespace gangline {

/// Where a declared kind's paths start: at the entry of `each`, or else at the object.
struct Scope {
  Field root;
  Field entry;

  /// A first segment `$` leads to the object, and a segment `$key` stands for the entry's key.
  [[nodiscard]] Field at(const FieldPath& path) const;
};

/// What a declared kind asks about an object. It holds if any of its tests does.
struct Condition {
  struct Test {
    FieldPath path;
    /// Without any, the field must be there, and neither empty nor false.
    std::vector<std::string> values = {};
    /// If there are any, a value that is in neither list is an error.
    std::vector<std::string> otherValues = {};

    [[nodiscard]] bool isPassedBy(const Json* value) const;
  };

  std::vector<Test> tests = {};

  /// The field by which it holds; nothing if it does not.
  [[nodiscard]] std::optional<Field> evidenceIn(const Scope& scope) const;
};

}  // namespace gangline
