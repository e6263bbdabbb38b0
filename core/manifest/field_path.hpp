#pragma once

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gangline {

/// The way from an object to one of its fields. Within a list, a segment is a position,
/// `[key=value]` for the element that has that value, or `-` for a new last element.
class FieldPath {
 public:
  FieldPath() = default;
  FieldPath(std::initializer_list<std::string> segments) : segments_(segments) {}
  explicit FieldPath(std::vector<std::string> segments) : segments_(std::move(segments)) {}

  /// Reads a JSON Pointer (RFC 6901). Empty if it is not one.
  static std::optional<FieldPath> fromPointer(std::string_view pointer);

  /// The reverse of `display`. Empty if `text` is not such a path.
  static std::optional<FieldPath> fromDisplay(std::string_view text);

  static FieldPath label(std::string_view key) { return {"metadata", "labels", std::string(key)}; }
  static FieldPath annotation(std::string_view key) { return {"metadata", "annotations", std::string(key)}; }

  /// The segment for the element of a list whose `key` is `value`.
  static std::string where(std::string_view key, std::string_view value);

  /// Whether the segment can name an element that a list has.
  static bool isElement(std::string_view segment);

  [[nodiscard]] const std::vector<std::string>& segments() const { return segments_; }
  [[nodiscard]] bool empty() const { return segments_.empty(); }
  [[nodiscard]] const std::string& last() const { return segments_.back(); }
  [[nodiscard]] FieldPath parent() const;
  [[nodiscard]] bool startsWith(const FieldPath& prefix) const;
  /// This path without its first N segments, where N is the length of `prefix`.
  [[nodiscard]] FieldPath after(const FieldPath& prefix) const;
  [[nodiscard]] bool isLabel() const { return isMetadata("labels"); }
  [[nodiscard]] bool isAnnotation() const { return isMetadata("annotations"); }

  /// As people write it: `spec.containers[0].resources.limits["nvidia.com/gpu"]`.
  [[nodiscard]] std::string display() const;

  friend FieldPath operator/(const FieldPath& path, std::string_view segment);
  friend FieldPath operator/(const FieldPath& path, const FieldPath& rest);
  friend bool operator==(const FieldPath&, const FieldPath&) = default;

 private:
  [[nodiscard]] FieldPath withRoomFor(std::size_t more) const;
  [[nodiscard]] bool isMetadata(std::string_view map) const;

  std::vector<std::string> segments_;
};

}  // namespace gangline
