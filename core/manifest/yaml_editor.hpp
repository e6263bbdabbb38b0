#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "manifest/yaml_tree.hpp"

namespace gangline {

/// The tree's text, changed as little as it takes for kubectl to read it as `wanted`. Every comment stays.
/// New keys go last. An alias whose anchor no longer has its value is written out.
std::string editYaml(const YamlTree& tree, const Json& wanted, bool isJson = false);

/// The same for the text of one object, which may be a sequence of only that.
std::string editObject(const YamlTree& tree, const Json& wanted);

/// An element that a sequence is to have.
struct WantedElement {
  std::optional<std::size_t> position;  ///< Of the element in the text that it comes from.
  std::function<Json()> value;
};

/// Like `editYaml`, for the `items` of a List. It holds the value of only one item at a time.
std::string editListItems(const YamlTree& tree, const std::vector<WantedElement>& items, bool isJson = false);

}  // namespace gangline
