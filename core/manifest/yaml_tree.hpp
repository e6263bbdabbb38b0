#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "gangline/json.hpp"
#include "manifest/field_path.hpp"

namespace gangline {

class TreeBuilder;
struct SyntaxError;

/// A scalar, alias, sequence or mapping, and where the text has it.
struct YamlNode {
  using Index = std::uint32_t;
  enum class Kind : std::uint8_t { scalar, alias, sequence, mapping };
  enum class Style : std::uint8_t { plain, singleQuoted, doubleQuoted, block, flow };
  /// What a scalar's tag or quotes make it. The text of an `implicit` one decides.
  enum class Type : std::uint8_t { implicit, text, binary, integer, real, boolean, null };

  Kind kind = Kind::scalar;
  Style style = Style::plain;
  Type type = Type::implicit;
  bool isAliased = false;
  std::uint32_t begin = 0;  ///< With its anchor and tag.
  std::uint32_t end = 0;    ///< After its last character, so never after a comment.
  std::uint32_t inner = 0;  ///< After a collection's bracket, or else at its first entry.
  Index next = 0;           ///< The first node that is not within this one.
  Index target = 0;         ///< Of an alias.
  std::uint32_t textBegin = 0;
  std::uint32_t textSize = 0;

  [[nodiscard]] bool isBlockScalar() const { return kind == Kind::scalar && style == Style::block; }
  [[nodiscard]] bool isCollection() const { return kind == Kind::sequence || kind == Kind::mapping; }
};

/// One YAML document as it is written. Its nodes are in the order of the text, and the first is the root. A
/// mapping's children are its keys and values in turn. The text must outlive the tree.
class YamlTree {
 public:
  using Index = YamlNode::Index;
  class Builder;

  [[nodiscard]] std::string_view text() const { return text_; }
  [[nodiscard]] bool empty() const { return nodes_.empty(); }
  const YamlNode& operator[](Index index) const { return nodes_[index]; }
  [[nodiscard]] std::vector<Index> childrenOf(Index index) const;
  /// The value that a mapping itself has under `key`, unless a merge may override it.
  [[nodiscard]] std::optional<Index> memberOf(Index mapping, std::string_view key) const;
  [[nodiscard]] bool isMergeKey(Index index) const;

  /// The node as kubectl reads it. The collection `hollow` is read as empty. Throws SyntaxError.
  [[nodiscard]] Json valueOf(Index index = 0, std::optional<Index> hollow = {}) const;
  [[nodiscard]] std::string keyOf(Index index) const;

  /// True if the node spells out `value` in its order, with text for keys, and nothing within it is an alias
  /// or has one.
  [[nodiscard]] bool spells(Index index, const Json& value) const;

  /// The number of lines before the field at `path`, or before its nearest existing parent.
  [[nodiscard]] int linesBefore(const FieldPath& path) const;

 private:
  [[nodiscard]] bool isText(const YamlNode& node) const;
  [[nodiscard]] std::string_view textOf(const YamlNode& scalar) const;
  [[nodiscard]] Json scalarOf(const YamlNode& scalar) const;
  [[nodiscard]] Json build(Index index, std::optional<Index> hollow, TreeBuilder& builder) const;

  std::string_view text_;
  std::deque<YamlNode> nodes_;
  std::string scalars_;
};

/// The mappings that the value of a `<<` stands for, weakest first. Throws SyntaxError.
Json::array_t mergedMappings(Json value);

SyntaxError unexpectedText(int linesIn);

/// Turns a parser's events into a tree, within the limits. Its methods throw SyntaxError, with no line.
class YamlTree::Builder {
 public:
  explicit Builder(std::string_view text);

  void startDocument();
  /// `tag` is empty if the scalar has none.
  void scalar(YamlNode node, std::string_view tag, std::string_view text, const std::string& anchor);
  void alias(YamlNode node, const std::string& anchor);
  void open(YamlNode node, const std::string& anchor);
  void close(std::uint32_t end);

  YamlTree finish() && { return std::move(tree_); }

 private:
  /// What a node would take with its aliases written out.
  struct Bulk {
    std::size_t bytes = 16;
    std::size_t height = 0;
  };
  struct Open {
    Index index;
    bool hasAnchor;
    Bulk bulk = {};
  };

  Open add(const YamlNode& node, const std::string& anchor);
  void complete(const Open& node);

  YamlTree tree_;
  std::vector<Open> open_;
  std::unordered_map<std::string, Index> anchors_;
  std::unordered_map<Index, Bulk> bulks_;  // Of the complete nodes that have an anchor.
  std::size_t aliasBudget_;
  bool hasStarted_ = false;
};

}  // namespace gangline
