#include "manifest/yaml_tree.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>

#include "manifest/base64.hpp"
#include "manifest/limits.hpp"
#include "manifest/text.hpp"
#include "manifest/tree_builder.hpp"
#include "manifest/unicode.hpp"
#include "manifest/yaml_scalar.hpp"

namespace gangline {
namespace {

using NodeKind = YamlNode::Kind;
using Type = YamlNode::Type;

constexpr std::string_view standardTag = "tag:yaml.org,2002:";
/// In the order of Type.
constexpr std::array<std::string_view, 7> typeNames = {"?", "str", "binary", "int", "float", "bool", "null"};

Type typeOf(std::string_view tag, YamlNode::Style style) {
  if (tag.empty() && style == YamlNode::Style::plain) return Type::implicit;
  if (!tag.starts_with(standardTag)) return Type::text;
  const auto* name = std::find(typeNames.begin() + 1, typeNames.end(), tag.substr(standardTag.size()));
  return name == typeNames.end() ? Type::text : static_cast<Type>(name - typeNames.begin());
}

bool isOfType(const Json& value, Type type) {
  return type == Type::implicit || (type == Type::integer && value.is_number_integer()) ||
         (type == Type::real && value.is_number()) || (type == Type::boolean && value.is_boolean()) ||
         (type == Type::null && value.is_null());
}

Json typed(Type type, std::string_view text) {
  if (type == Type::text) return text;
  if (type == Type::binary) {
    auto bytes = fromBase64(std::string(text));
    if (bytes && findInvalidUtf8(*bytes) == npos) return std::move(*bytes);
    throw SyntaxError("a !!binary value must be base64 for UTF-8 text; write it as a string");
  }
  std::optional<Json> other = typedScalar(text);
  Json value = other ? std::move(*other) : Json(text);
  if (!isOfType(value, type)) {
    throw SyntaxError(fmt::format("{} is not a !!{}; remove the tag", inQuotes(text),
                                  typeNames.at(static_cast<std::size_t>(type))));
  }
  if (value.is_number_float() && !std::isfinite(value.get<double>())) {
    throw SyntaxError(fmt::format("JSON has no number {}; quote it", text));
  }
  return value;
}

/// Gives the SyntaxError of `read` the line of `node`.
auto atNode(std::string_view text, const YamlNode& node, const auto& read) {
  try {
    return read();
  } catch (SyntaxError& error) {
    error.linesIn = countLines(text.substr(0, node.begin));
    throw;
  }
}

}  // namespace

Json::array_t mergedMappings(Json value) {
  Json::array_t mappings =
      value.is_array() ? std::move(value.get_ref<Json::array_t&>()) : Json::array_t(1, value);
  if (!std::ranges::all_of(mappings, &Json::is_object)) {
    throw SyntaxError("`<<` takes a mapping or a list of mappings");
  }
  std::ranges::reverse(mappings);
  return mappings;
}

std::vector<YamlTree::Index> YamlTree::childrenOf(Index index) const {
  std::vector<Index> children;
  for (Index child = index + 1; child < nodes_[index].next; child = nodes_[child].next)
    children.push_back(child);
  return children;
}

std::optional<YamlTree::Index> YamlTree::memberOf(Index mapping, std::string_view key) const {
  std::optional<Index> found;
  if (nodes_[mapping].kind != NodeKind::mapping) return found;
  for (Index name = mapping + 1; name < nodes_[mapping].next; name = nodes_[nodes_[name].next].next) {
    if (isMergeKey(name) || nodes_[name].kind != NodeKind::scalar) {
      found.reset();
    } else if (textOf(nodes_[name]) == key) {
      found = name + 1;
    }
  }
  return found;
}

bool YamlTree::isMergeKey(Index index) const {
  const YamlNode& node = nodes_[index];
  return node.kind == NodeKind::scalar && node.type == Type::implicit && textOf(node) == "<<";
}

Json YamlTree::valueOf(Index index, std::optional<Index> hollow) const {
  TreeBuilder builder;
  return empty() ? Json() : build(index, hollow, builder);
}

std::string YamlTree::keyOf(Index index) const {
  const YamlNode& node = nodes_[index];
  if (isText(node)) return std::string(textOf(node));
  Json key = valueOf(index);
  return atNode(text_, node, [&] { return keyText(std::move(key)); });
}

Json YamlTree::build(Index index, std::optional<Index> hollow, TreeBuilder& builder) const {
  const YamlNode& node = nodes_[index];
  if (node.kind == NodeKind::scalar) return scalarOf(node);
  if (node.kind == NodeKind::alias) return build(node.target, std::nullopt, builder);
  const bool isMapping = node.kind == NodeKind::mapping;
  builder.open(isMapping ? Json::value_t::object : Json::value_t::array);
  for (Index child = index + 1; child < node.next && index != hollow; child = nodes_[child].next) {
    const Index key = child;
    if (isMapping) child = nodes_[key].next;
    Json value = build(child, hollow, builder);
    if (!isMapping || !isMergeKey(key)) {
      if (isMapping) builder.key(keyOf(key));
      builder.add(std::move(value));
      continue;
    }
    // As in kubectl, `<<` stands for its keys written in its place.
    for (Json& mapping : atNode(text_, nodes_[key], [&] { return mergedMappings(std::move(value)); })) {
      for (auto& [name, member] : mapping.get_ref<Json::object_t&>()) {
        builder.key(name);
        builder.add(std::move(member));
      }
    }
  }
  return builder.close();
}

bool YamlTree::spells(Index index, const Json& value) const {
  const YamlNode& node = nodes_[index];
  if (node.kind == NodeKind::scalar) {
    if (!isText(node)) return scalarOf(node) == value;
    return value.is_string() && value.get_ref<const std::string&>() == textOf(node);
  }
  if (node.kind != (value.is_object() ? NodeKind::mapping : NodeKind::sequence) || !value.is_structured()) {
    return false;
  }
  Index child = index + 1;
  for (auto part = value.begin(); part != value.end(); ++part, child = nodes_[child].next) {
    if (child == node.next) return false;
    if (value.is_object()) {
      const YamlNode& key = nodes_[child];
      if (key.isAliased || isMergeKey(child++) || !isText(key) || textOf(key) != part.key()) return false;
    }
    if (nodes_[child].isAliased || !spells(child, *part)) return false;
  }
  return child == node.next;
}

int YamlTree::linesBefore(const FieldPath& path) const {
  if (empty()) return 0;
  Index node = 0;
  Index shown = 0;
  for (const auto& segment : path.segments()) {
    if (nodes_[node].kind == NodeKind::alias) node = nodes_[node].target;
    if (const auto member = memberOf(node, segment)) {
      node = *member;
      shown = node - 1;
      continue;
    }
    const std::vector<Index> elements = childrenOf(node);
    const std::size_t position = parseNumber<std::size_t>(segment).value_or(npos);
    if (nodes_[node].kind != NodeKind::sequence || position >= elements.size()) break;
    node = shown = elements[position];
  }
  return countLines(text_.substr(0, nodes_[shown].begin));
}

bool YamlTree::isText(const YamlNode& node) const {
  return node.kind == NodeKind::scalar &&
         (node.type == Type::text || (node.type == Type::implicit && !typedScalar(textOf(node))));
}

std::string_view YamlTree::textOf(const YamlNode& scalar) const {
  return std::string_view(scalars_).substr(scalar.textBegin, scalar.textSize);
}

Json YamlTree::scalarOf(const YamlNode& scalar) const {
  return atNode(text_, scalar, [&] { return typed(scalar.type, textOf(scalar)); });
}

SyntaxError unexpectedText(int linesIn) {
  return SyntaxError("unexpected text; check the indentation, or put `---` between documents", linesIn);
}

YamlTree::Builder::Builder(std::string_view text)
    : aliasBudget_(std::min(text.size() * limits::aliasGrowth, limits::aliasBytes)) {
  tree_.text_ = text;
  tree_.scalars_.reserve(text.size());
}

void YamlTree::Builder::startDocument() {
  if (std::exchange(hasStarted_, true)) throw unexpectedText(0);
}

void YamlTree::Builder::scalar(YamlNode node, std::string_view tag, std::string_view text,
                               const std::string& anchor) {
  node.type = typeOf(tag, node.style);
  node.textBegin = static_cast<std::uint32_t>(tree_.scalars_.size());
  node.textSize = static_cast<std::uint32_t>(text.size());
  tree_.scalars_ += text;
  Open added = add(node, anchor);
  added.bulk.bytes += text.size();
  complete(added);
}

void YamlTree::Builder::alias(YamlNode node, const std::string& anchor) {
  const auto target = anchors_.find(anchor);
  if (target == anchors_.end()) {
    throw SyntaxError(fmt::format("not valid YAML: no anchor {} comes before its alias", inQuotes(anchor)));
  }
  const auto bulk = bulks_.find(target->second);
  if (bulk == bulks_.end()) throw SyntaxError("an alias stands inside its own anchor; write the value out");
  if (bulk->second.bytes > aliasBudget_) {
    throw LimitError(fmt::format("aliases expand the document by more than {} times or {} MiB; use fewer",
                                 limits::aliasGrowth, limits::aliasBytes / limits::mebibyte));
  }
  aliasBudget_ -= bulk->second.bytes;
  checkNesting(open_.size() + bulk->second.height);
  node.target = target->second;
  tree_.nodes_[node.target].isAliased = true;
  complete({add(node, "").index, false, bulk->second});
}

void YamlTree::Builder::open(YamlNode node, const std::string& anchor) {
  checkNesting(open_.size() + 1);
  open_.push_back(add(node, anchor));
}

void YamlTree::Builder::close(std::uint32_t end) {
  Open closed = open_.back();
  open_.pop_back();
  tree_.nodes_[closed.index].end = end;
  ++closed.bulk.height;
  complete(closed);
}

YamlTree::Builder::Open YamlTree::Builder::add(const YamlNode& node, const std::string& anchor) {
  const auto index = static_cast<Index>(tree_.nodes_.size());
  tree_.nodes_.push_back(node);
  if (!anchor.empty()) anchors_[anchor] = index;
  return {index, !anchor.empty()};
}

void YamlTree::Builder::complete(const Open& node) {
  tree_.nodes_[node.index].next = static_cast<Index>(tree_.nodes_.size());
  if (node.hasAnchor) bulks_[node.index] = node.bulk;
  if (open_.empty()) return;
  Bulk& parent = open_.back().bulk;
  parent.bytes += node.bulk.bytes;
  parent.height = std::max(parent.height, node.bulk.height);
}

}  // namespace gangline
