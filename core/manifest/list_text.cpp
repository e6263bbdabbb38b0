#include "manifest/list_text.hpp"

#include "manifest/text.hpp"
#include "manifest/yaml_layout.hpp"
#include "manifest/yaml_reader.hpp"

namespace gangline {
namespace {

std::string_view lineAt(std::string_view text, std::size_t start) {
  const auto end = text.find('\n', start);
  return text.substr(start, end == npos ? npos : end - start + 1);
}

/// The position after the line `items:`.
std::size_t startOfItems(std::string_view text) {
  for (std::size_t start = 0; start < text.size();) {
    const std::string_view line = lineAt(text, start);
    start += line.size();
    if (line.starts_with("items:") && trim(line) == "items:") return start;
  }
  return npos;
}

/// Where each item starts, and then where the last ends.
std::vector<std::size_t> boundsOfItems(std::string_view text, std::size_t start, std::size_t& indentation) {
  std::vector<std::size_t> bounds;
  std::size_t comments = npos;  // The start of those just above.
  for (std::string_view line; start < text.size(); start += line.size()) {
    line = lineAt(text, start);
    const std::size_t column = line.find_first_not_of(' ');
    if (trim(line).empty()) continue;
    if (bounds.empty()) indentation = column;
    if (column <= indentation && line[column] == '#') {
      comments = std::min(comments, start);
      continue;
    }
    const bool isItem = column == indentation && line.substr(column).starts_with("- ");
    if (isItem) bounds.push_back(std::min(comments, start));
    if (!isItem && column <= indentation) break;
    comments = npos;
  }
  bounds.push_back(start);
  return bounds;
}

}  // namespace

std::optional<ListText> ListText::of(std::string_view text) try {
  constexpr std::size_t worthCutting = std::size_t{64} << 10U;
  const std::size_t start = text.size() < worthCutting || !text.ends_with('\n') ? npos : startOfItems(text);
  if (start == npos) return std::nullopt;
  ListText list;
  const std::vector<std::size_t> bounds = boundsOfItems(text, start, list.indentation);
  for (std::size_t i = 1; i < bounds.size(); ++i)
    list.items.push_back(text.substr(bounds[i - 1], bounds[i] - bounds[i - 1]));
  list.head = text.substr(0, bounds.front());
  list.tail = text.substr(bounds.back());

  // If the head is whole by itself, the key is none within quotes.
  static_cast<void>(parseYaml(list.head));
  const std::string hollow = std::string(list.head) + " []\n" + std::string(list.tail);
  const bool mayOverride = list.tail.find("items") != npos || list.tail.find_first_of("*<") != npos;
  if (list.items.empty() || mayOverride || list.tail.starts_with(' ')) return std::nullopt;
  list.rest = parseYaml(hollow).valueOf();
  return list;
} catch (const SyntaxError&) {
  return std::nullopt;
}

YamlTree ListText::parseItem(std::size_t index) const {
  YamlTree tree = parseYaml(items[index]);
  const auto entries = hasPlainWhiteSpace(tree) ? entriesOf(tree, 0) : std::nullopt;
  bool standsAlone = entries && entries->size() == 1;
  for (YamlTree::Index node = 0; standsAlone && node < tree[0].next; ++node)
    standsAlone = !tree[node].isAliased;
  if (!standsAlone) throw SyntaxError("the item does not stand alone");
  return tree;
}

std::string ListText::asItem(std::string_view mapping) const {
  std::string item;
  for (std::size_t start = 0; start < mapping.size();) {
    const std::string_view line = lineAt(mapping, start);
    if (line != "\n" && line != "\r\n") item.append(indentation, ' ').append(start == 0 ? "- " : "  ");
    item += line;
    start += line.size();
  }
  return item;
}

}  // namespace gangline
