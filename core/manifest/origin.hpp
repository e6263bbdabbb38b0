#pragma once

#include <string>

#include "gangline/error.hpp"
#include "manifest/document.hpp"
#include "manifest/field_path.hpp"

namespace gangline {

/// Where a value came from, so that a message about any field in it can say file, line and object.
struct Origin {
  Document document;        ///< Without a source for a flag or a plugin's answer.
  FieldPath path = {};      ///< From the document's root to the value.
  std::string object = {};  ///< What to call it.

  static Origin named(std::string name) { return {.document = {}, .object = std::move(name)}; }

  /// The origin of a field within the value.
  [[nodiscard]] Origin at(const FieldPath& field) const { return {document, path / field, object}; }

  /// Points at the field's own line.
  [[nodiscard]] Error error(std::string message, const FieldPath& field = {}) const;

  /// Points at the document's first line, which costs no second reading.
  [[nodiscard]] Diagnostic warning(std::string message, const FieldPath& field = {}) const;
};

}  // namespace gangline
