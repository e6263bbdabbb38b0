#pragma once

// A large List in block style, cut by its lines, so that its items can be read and edited like documents.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "manifest/yaml_tree.hpp"

namespace gangline {

struct ListText {
  std::string_view head;                ///< Up to the first item.
  std::vector<std::string_view> items;  ///< Each is a sequence of one element, with the comments above it.
  std::string_view tail;
  std::size_t indentation = 0;  ///< Of the dashes.
  Json rest = {};               ///< The document with no items.

  /// Empty if the text is small, or has no block sequence under a key `items` of its root.
  static std::optional<ListText> of(std::string_view text);

  /// Throws SyntaxError unless the item stands alone. A line within quotes may only look like an item, and an
  /// alias may need another one, so the List must then be read as a whole.
  [[nodiscard]] YamlTree parseItem(std::size_t index) const;

  /// A mapping in block style, as an item of this List.
  [[nodiscard]] std::string asItem(std::string_view mapping) const;
};

}  // namespace gangline
