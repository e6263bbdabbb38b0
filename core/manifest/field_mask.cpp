#include "manifest/field_mask.hpp"

#include <algorithm>

namespace gangline {

FieldMask& FieldMask::only(const FieldPath& path, std::initializer_list<std::string_view> keys) {
  reach(path).keepsOthers_ = false;
  for (const std::string_view key : keys) reach(path / key);
  return *this;
}

FieldMask& FieldMask::without(const FieldPath& path) {
  reach(path).isKept_ = false;
  return *this;
}

const FieldMask* FieldMask::of(std::string_view key) const {
  static const FieldMask whole;
  const auto member = std::ranges::find(members_, key, &FieldMask::key_);
  if (member == members_.end()) return keepsOthers_ ? &whole : nullptr;
  return member->isKept_ ? &*member : nullptr;
}

FieldMask& FieldMask::reach(const FieldPath& path) {
  FieldMask* mask = this;
  for (const std::string& key : path.segments()) {
    const auto member = std::ranges::find(mask->members_, key, &FieldMask::key_);
    mask = member != mask->members_.end() ? &*member : &mask->members_.emplace_back();
    mask->key_ = key;
  }
  return *mask;
}

}  // namespace gangline
