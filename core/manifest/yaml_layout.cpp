#include "manifest/yaml_layout.hpp"

#include <algorithm>

#include "manifest/text.hpp"
#include "manifest/yaml_text.hpp"

namespace gangline {
namespace {

/// Calls `visit` with the start and end of each stretch between scalars.
void forEachGap(const YamlTree& tree, YamlTree::Index first, std::size_t begin, std::size_t end,
                const auto& visit) {
  const std::string_view text = tree.text();
  for (YamlTree::Index index = first; index < tree[0].next && tree[index].begin < end; ++index) {
    const YamlNode& node = tree[index];
    if (node.isCollection() || node.begin < begin) continue;
    // A comment may follow an anchor, a tag, or the header of a block scalar.
    std::size_t content = node.begin;
    while (content < node.end && (text[content] == '&' || text[content] == '!')) {
      content = nextToken(text, std::min(text.find_first_of(" \t\r\n", content), text.size()));
    }
    if (node.isBlockScalar()) content = lineEnd(text, content);
    visit(begin, std::min<std::size_t>(content, node.end));
    begin = node.end;
  }
  if (begin < end) visit(begin, end);
}

}  // namespace

std::optional<std::vector<YamlEntry>> entriesOf(const YamlTree& tree, YamlTree::Index collection) {
  const std::string_view text = tree.text();
  const YamlNode& node = tree[collection];
  const bool isFlow = node.style == YamlNode::Style::flow;
  const bool isMapping = node.kind == YamlNode::Kind::mapping;
  if (isFlow && isMapping && (node.inner == node.begin || text[node.inner - 1] != '{')) return std::nullopt;

  std::vector<YamlEntry> entries;
  std::size_t cursor = node.inner;
  for (YamlTree::Index key = collection + 1; key < node.next; key = tree[entries.back().value].next) {
    std::size_t begin = nextToken(text, cursor);
    if (isFlow && text.substr(begin).starts_with(',')) begin = nextToken(text, begin + 1);
    YamlEntry entry{key, key, begin, isFlow ? begin : begin + 1, 0};
    if (isMapping) {
      const std::size_t colon = skipSpaces(text, tree[key].end);
      if (begin != tree[key].begin || !text.substr(colon).starts_with(':')) return std::nullopt;
      entry.value = tree[key].next;
      entry.afterIndicator = colon + 1;
    }
    cursor = entry.end = tree[entry.value].end;
    // What follows a colon, or a tag with no value, decides where that ends.
    const YamlNode& value = tree[entry.value];
    const bool isEmpty =
        value.kind == YamlNode::Kind::scalar && value.style == YamlNode::Style::plain && value.textSize == 0;
    if (isFlow && (isEmpty || text[entry.end - 1] == ':')) return std::nullopt;
    entries.push_back(entry);
  }
  return entries;
}

std::vector<std::string_view> commentsIn(const YamlTree& tree, YamlTree::Index first, std::size_t begin,
                                         std::size_t end) {
  std::vector<std::string_view> comments;
  forEachGap(tree, first, begin, end, [&](std::size_t from, std::size_t to) {
    const std::string_view text = tree.text().substr(0, to);
    for (from = text.find('#', from); from != npos; from = text.find('#', from + comments.back().size())) {
      comments.push_back(text.substr(from, lineEnd(text, from) - from));
    }
  });
  return comments;
}

BlockStyle blockStyleOf(const YamlTree& tree) {
  const std::string_view text = tree.text();
  std::optional<std::size_t> mappings;
  std::optional<std::size_t> sequences;
  for (YamlTree::Index index = 2; index < tree[0].next && !(mappings && sequences); ++index) {
    const YamlNode& node = tree[index];
    const YamlNode& key = tree[index - 1];
    if (!node.isCollection() || node.style != YamlNode::Style::block || key.kind != YamlNode::Kind::scalar ||
        !text.substr(key.end).starts_with(':')) {
      continue;
    }
    const std::size_t outer = key.begin - lineStart(text, key.begin);
    const std::size_t inner = node.inner - lineStart(text, node.inner);
    auto& step = node.kind == YamlNode::Kind::mapping ? mappings : sequences;
    if (!step && inner >= outer) step = inner - outer;
  }
  return {.mappingIndent = std::clamp<std::size_t>(mappings.value_or(2), 1, 8),
          .sequenceIndent = std::min<std::size_t>(sequences.value_or(0), 8),
          .mayEndInLiteral = false};
}

bool hasPlainWhiteSpace(const YamlTree& tree) {
  const std::string_view text = tree.text();
  for (const std::string_view odd : {"\u0085", "\u2028", "\u2029", "\ufeff"}) {
    if (text.find(odd) != npos) return false;
  }
  bool isPlain = true;
  if (text.find('\t') == npos || tree[0].style == YamlNode::Style::flow) return isPlain;
  forEachGap(tree, 0, 0, text.size(), [&](std::size_t from, std::size_t to) {
    const std::string_view gap = text.substr(0, to);
    for (from = gap.find('\t', from); from != npos; from = gap.find('\t', skipSpaces(gap, from))) {
      const std::size_t rest = skipSpaces(text, from);
      if (startsLine(text, from) && (rest == lineEnd(text, rest) || text[rest] == '#')) isPlain = false;
    }
  });
  return isPlain;
}

}  // namespace gangline
