#pragma once

// How a YAML document is laid out, for an edit that is to look like the rest of it.

#include <optional>
#include <string_view>
#include <vector>

#include "manifest/yaml_tree.hpp"
#include "manifest/yaml_writer.hpp"

namespace gangline {

/// A mapping's key and value, or an element of a sequence.
struct YamlEntry {
  YamlTree::Index key;  ///< The same as `value` in a sequence.
  YamlTree::Index value;
  std::size_t begin;           ///< At the key or the dash.
  std::size_t afterIndicator;  ///< After the colon or the dash.
  std::size_t end;
};

/// Empty for the rare forms that are only replaced whole: a `?`, a key with no colon, a mapping with no
/// braces of its own within brackets, or an entry within brackets that has no value or ends in a colon.
std::optional<std::vector<YamlEntry>> entriesOf(const YamlTree& tree, YamlTree::Index collection);

/// The comments between `begin` and `end`, where the nodes are `first` and those after it.
std::vector<std::string_view> commentsIn(const YamlTree& tree, YamlTree::Index first, std::size_t begin,
                                         std::size_t end);

/// The indentation of the first nested mapping and the first nested sequence.
BlockStyle blockStyleOf(const YamlTree& tree);

/// False if the text has white space whose meaning an edit could change: Unicode's line breaks, a byte-order
/// mark, or a tab at the start of a line that has no value.
bool hasPlainWhiteSpace(const YamlTree& tree);

}  // namespace gangline
