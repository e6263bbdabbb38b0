#include "manifest/field_path.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "manifest/text.hpp"

namespace gangline {
namespace {

// Each takes one segment from the start of `text`, and gives an empty one if that makes no sense.

std::string_view takeDotted(std::string_view& text) {
  if (text.starts_with('.')) text.remove_prefix(1);
  const std::string_view segment = text.substr(0, text.find_first_of(".["));
  text.remove_prefix(segment.size());
  return segment.find_first_of("]*$/ {") == npos ? segment : "";
}

std::string_view takeBracketed(std::string_view& text) {
  const bool isQuoted = text.starts_with("[\"");
  const std::size_t marks = isQuoted ? 2 : 1;
  const auto end = text.find(isQuoted ? "\"]" : "]", marks);
  if (end == npos) return "";
  const std::string_view whole = text.substr(0, end + marks);
  const std::string_view inner = text.substr(marks, end - marks);
  text.remove_prefix(whole.size());
  if (isQuoted || FieldPath::isElement(inner)) return inner;
  return inner.find('=') != npos ? whole : "";
}

}  // namespace

std::optional<FieldPath> FieldPath::fromPointer(std::string_view pointer) {
  if (!pointer.starts_with('/')) return std::nullopt;
  FieldPath path;
  path.segments_ = split(pointer.substr(1), '/');
  for (auto& segment : path.segments_) {
    for (auto tilde = segment.find('~'); tilde != std::string::npos; tilde = segment.find('~', tilde + 1)) {
      const char code = segment[tilde + 1];
      if (code != '0' && code != '1') return std::nullopt;
      segment.replace(tilde, 2, code == '0' ? "~" : "/");
    }
  }
  return path;
}

std::optional<FieldPath> FieldPath::fromDisplay(std::string_view text) {
  FieldPath path;
  while (!text.empty()) {
    const std::string_view segment = text.starts_with('[') ? takeBracketed(text) : takeDotted(text);
    if (segment.empty()) return std::nullopt;
    path.segments_.emplace_back(segment);
  }
  return path;
}

bool FieldPath::isElement(std::string_view segment) {
  return segment.starts_with('[') || segment.find_first_not_of("0123456789") == npos;
}

std::string FieldPath::where(std::string_view key, std::string_view value) {
  return fmt::format("[{}={}]", key, value);
}

FieldPath FieldPath::parent() const {
  FieldPath result = *this;
  result.segments_.pop_back();
  return result;
}

bool FieldPath::startsWith(const FieldPath& prefix) const {
  return std::ranges::mismatch(prefix.segments_, segments_).in1 == prefix.segments_.end();
}

FieldPath FieldPath::after(const FieldPath& prefix) const {
  FieldPath rest;
  rest.segments_.assign(segments_.begin() + std::ssize(prefix.segments_), segments_.end());
  return rest;
}

bool FieldPath::isMetadata(std::string_view map) const {
  return segments_.size() == 3 && segments_[0] == "metadata" && segments_[1] == map;
}

std::string FieldPath::display() const {
  std::string text;
  for (const auto& segment : segments_) {
    if (segment.starts_with('[')) {
      text += segment;
    } else if (segment.find_first_not_of("0123456789-") == std::string::npos) {
      text += fmt::format("[{}]", segment);
    } else if (segment.find_first_of("./ ") != std::string::npos) {
      text += fmt::format("[\"{}\"]", segment);
    } else {
      text += text.empty() ? segment : "." + segment;
    }
  }
  return text;
}

FieldPath FieldPath::withRoomFor(std::size_t more) const {
  FieldPath copy;
  copy.segments_.reserve(segments_.size() + more);
  copy.segments_ = segments_;
  return copy;
}

FieldPath operator/(const FieldPath& path, std::string_view segment) {
  FieldPath result = path.withRoomFor(1);
  result.segments_.emplace_back(segment);
  return result;
}

FieldPath operator/(const FieldPath& path, const FieldPath& rest) {
  FieldPath result = path.withRoomFor(rest.segments_.size());
  result.segments_.insert(result.segments_.end(), rest.segments_.begin(), rest.segments_.end());
  return result;
}

}  // namespace gangline
