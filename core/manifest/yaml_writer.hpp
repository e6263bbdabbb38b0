#pragma once

// yaml-cpp's emitter cannot write what kubectl reads back unchanged: it leaves "yes" and "123" unquoted, and
// its literal blocks do not say whether the text ends in a line break.

#include <string>
#include <string_view>

#include "gangline/json.hpp"

namespace gangline {

/// kubectl's, by default.
struct BlockStyle {
  std::size_t mappingIndent = 2;
  std::size_t sequenceIndent = 0;  ///< Of the dashes, from their key.
  /// In an edited text, a literal block at the end would take in the comments and blank lines that follow.
  bool mayEndInLiteral = true;
};

struct FlowStyle {
  bool isJson = false;
  /// If not empty, each entry has a line of its own, and this is one level of indentation.
  std::string_view indent = {};
};

/// Block-style YAML that kubectl reads back as exactly `value`.
std::string writeYaml(const Json& value, const BlockStyle& style = {});

/// The same in flow style, with no final line break.
std::string writeFlow(const Json& value, const FlowStyle& style = {});
/// A key of a flow mapping, up to its value.
std::string writeFlowKey(std::string_view key, const FlowStyle& style);

/// A string in the given quotes, or else in double ones.
std::string writeQuoted(std::string_view text, char quote);

}  // namespace gangline
