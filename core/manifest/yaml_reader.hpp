#pragma once

#include <string_view>

#include "manifest/tree_builder.hpp"
#include "manifest/yaml_tree.hpp"

namespace gangline {

/// Parses one document of a manifest with libyaml, of which kubectl's parser is a translation. Throws
/// SyntaxError.
YamlTree parseYaml(std::string_view text);

/// The same with yaml-cpp, for configs and templates. The tree has only the start of each node.
YamlTree parseConfigYaml(std::string_view text);

/// A parser's complaint about a line, with a remedy: parsers do not name the causes that cannot be seen.
SyntaxError invalidYaml(std::string_view text, std::string_view problem, int linesIn);
SyntaxError unclosedQuote(int linesIn);
SyntaxError controlCharacter(std::string_view text, std::size_t offset);

}  // namespace gangline
