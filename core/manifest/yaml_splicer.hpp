#pragma once

#include <span>
#include <string>

#include "manifest/yaml_layout.hpp"

namespace gangline {

/// Copies a YAML text, and on the way replaces values and removes and inserts entries, in the style of what
/// is around them. Calls must come in the order of the text.
class YamlSplicer {
 public:
  /// A collection whose entries are being gone through.
  struct Cursor {
    const YamlNode& node;
    std::span<const YamlEntry> entries;
    std::size_t next = 0;
    bool hasContent = false;  ///< An entry before `next` is in the output.
  };

  YamlSplicer(const YamlTree& tree, bool isJson);

  /// Notes that a node is copied as it is.
  void keep(YamlTree::Index node);
  void replaceKey(YamlTree::Index key, const std::string& name);
  /// Replaces the value of the next entry.
  void replaceValue(const Cursor& cursor, const Json& value);
  void replaceRoot(const Json& value);
  /// Removes the next entry, but not its comments.
  void remove(const Cursor& cursor);
  /// Inserts the entries of a mapping or list before the next one, which must then stay, or else at the end.
  void insert(const Cursor& cursor, const Json& entries);

  std::string finish() &&;

 private:
  /// Copies the text up to `begin`, and skips it up to `end`.
  void cut(std::size_t begin, std::size_t end);
  /// Writes `lines`, with `indentation` before all but the first.
  void write(std::string_view lines, std::string_view indentation);
  void writeComments(const std::vector<std::string_view>& comments, std::string_view indentation);
  void writeFlowComments(const std::vector<std::string_view>& comments, std::string_view indentation);
  [[nodiscard]] std::string inBlock(const Json& value) const;
  [[nodiscard]] std::string inFlow(const Json& value, bool hasOwnLines) const;
  [[nodiscard]] std::string scalarFor(const YamlNode& old, const Json& value, bool isInFlow) const;
  [[nodiscard]] std::string indentationOf(const Cursor& cursor) const;
  [[nodiscard]] bool hasOwnLines(const Cursor& cursor) const;

  void removeFromFlow(const Cursor& cursor);
  void insertInFlow(const Cursor& cursor, const Json& entries);

  const YamlTree& tree_;
  std::string_view text_;
  std::string_view lineBreak_;
  BlockStyle style_;
  FlowStyle flowStyle_;
  std::string out_;
  std::size_t copied_ = 0;
  bool isAfterBlockScalar_ = false;
};

}  // namespace gangline
