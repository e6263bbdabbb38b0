#pragma once

#include <functional>
#include <memory>
#include <string>

#include "gangline/error.hpp"
#include "manifest/document.hpp"
#include "manifest/field_path.hpp"

namespace gangline {

/// Where a value came from, so that a message about any field in it can say file, line and object.
struct Origin {
  using Detour = std::function<FieldPath(const FieldPath&)>;

  Document document;        ///< Has no source if the value came from a flag or a plugin's answer.
  FieldPath path = {};      ///< From the document's root to the value.
  std::string object = {};  ///< The object's name in messages.
  /// For a value that is put together from several places: where the document really has a field.
  std::shared_ptr<const Detour> detour = {};
  /// Whoever reads the messages may have no right to read the value, so they name its fields and quote
  /// nothing.
  bool isConfidential = false;

  static Origin named(std::string name) { return {.document = {}, .object = std::move(name)}; }

  /// The origin of a field within the value.
  [[nodiscard]] Origin at(const FieldPath& field) const {
    return {document, path / field, object, detour, isConfidential};
  }

  /// The origin of a value that is put together from this one. `sourceOf` leads from a field of the new
  /// value to one of this.
  [[nodiscard]] Origin via(Detour sourceOf) const;

  /// Returns an Error that points at the field's line.
  [[nodiscard]] Error error(std::string message, const FieldPath& field = {}) const;

  /// Returns a warning that points at the document's first line. Finding the field's line would mean parsing
  /// the document again.
  [[nodiscard]] Diagnostic warning(std::string message, const FieldPath& field = {}) const;

  /// From the document's root to a field within the value.
  [[nodiscard]] FieldPath locate(const FieldPath& field) const {
    return detour ? (*detour)(path / field) : path / field;
  }
};

}  // namespace gangline
