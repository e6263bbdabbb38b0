#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "manifest/field_path.hpp"

namespace gangline {

/// The fields of an object that are worth reading. A path passes through a list to each of its elements.
class FieldMask {
 public:
  /// Keeps only these keys of the mapping at `path`.
  FieldMask& only(const FieldPath& path, std::initializer_list<std::string_view> keys);
  FieldMask& without(const FieldPath& path);

  /// The mask for a member; nullptr if that is left out.
  [[nodiscard]] const FieldMask* of(std::string_view key) const;

 private:
  FieldMask& reach(const FieldPath& path);

  std::string key_;
  bool isKept_ = true;
  bool keepsOthers_ = true;
  std::vector<FieldMask> members_;
};

}  // namespace gangline
