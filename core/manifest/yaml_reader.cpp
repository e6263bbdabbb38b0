#include "manifest/yaml_reader.hpp"

#include <algorithm>
#include <memory>
#include <new>
#include <yaml.h>

#include <fmt/core.h>

#include "manifest/text.hpp"
#include "manifest/unicode.hpp"
#include "manifest/yaml_text.hpp"

namespace gangline {
namespace {

/// A noncharacter. To kubectl `[host:]` is a list of one string, and libyaml refuses it. So this takes the
/// place of such colons while libyaml reads.
constexpr std::string_view colonStandIn = "\ufdd0";

std::string withColonsHidden(std::string_view text) {
  std::string hidden;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (isColonOfFlowWord(text, i)) {
      hidden += colonStandIn;
    } else {
      hidden += text[i];
    }
  }
  return hidden;
}

std::string_view viewOf(const yaml_char_t* text) {
  return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

/// Gives the offsets of libyaml's marks, which count characters.
class Offsets {
 public:
  explicit Offsets(std::string_view text)
      : text_(text),
        isAscii_(std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; })),
        offset_(text.starts_with("\ufeff") ? 3 : 0) {}

  std::uint32_t of(const yaml_mark_t& mark) {
    if (isAscii_) return static_cast<std::uint32_t>(std::min(mark.index, text_.size()));
    for (; characters_ < mark.index && offset_ < text_.size(); ++characters_) {
      while (isWithinCharacter(++offset_)) {
      }
    }
    for (; characters_ > mark.index; --characters_) {
      while (isWithinCharacter(--offset_)) {
      }
    }
    return static_cast<std::uint32_t>(offset_);
  }

 private:
  [[nodiscard]] bool isWithinCharacter(std::size_t offset) const {
    return offset < text_.size() && (static_cast<unsigned char>(text_[offset]) & 0xc0U) == 0x80U;
  }

  std::string_view text_;
  bool isAscii_;
  std::size_t offset_;
  std::size_t characters_ = 0;
};

// NOLINTBEGIN(*-union-access)
class LibyamlReader {
 public:
  LibyamlReader(std::string_view text, bool hidesColons)
      : text_(text), offsets_(text), builder_(text), hidesColons_(hidesColons) {}

  /// Empty if a colon must be hidden.
  std::optional<YamlTree> read() && {
    std::string copy = hidesColons_ ? withColonsHidden(text_) : "";
    // kubectl ends the last line, which matters to a block scalar.
    if (!text_.ends_with('\n')) copy = (hidesColons_ ? copy : std::string(text_)) + '\n';
    const std::string_view input = copy.empty() ? text_ : copy;

    yaml_parser_t parser;
    if (yaml_parser_initialize(&parser) == 0) throw std::bad_alloc();
    const std::unique_ptr<yaml_parser_t, decltype(&yaml_parser_delete)> parserOwner(&parser,
                                                                                    yaml_parser_delete);
    yaml_parser_set_input_string(&parser, reinterpret_cast<const unsigned char*>(input.data()), input.size());
    for (yaml_event_t event; yaml_parser_parse(&parser, &event) != 0;) {
      const std::unique_ptr<yaml_event_t, decltype(&yaml_event_delete)> eventOwner(&event, yaml_event_delete);
      if (event.type == YAML_STREAM_END_EVENT) return std::move(builder_).finish();
      try {
        take(event);
      } catch (SyntaxError& error) {
        error.linesIn = static_cast<int>(event.start_mark.line);
        throw;
      }
    }
    if (parser.error == YAML_MEMORY_ERROR) throw std::bad_alloc();
    const bool mayHide = !hidesColons_ && text_.find(colonStandIn) == npos &&
                         lowerCase(std::string(text_)).find("fdd0") == npos;
    if (mayHide && std::string_view(parser.problem) == "found unexpected ':'") return std::nullopt;
    throw errorOf(parser, input);
  }

 private:
  static SyntaxError errorOf(const yaml_parser_t& parser, std::string_view input) {
    if (parser.error == YAML_READER_ERROR) return controlCharacter(input, parser.problem_offset);
    const std::string_view problem = parser.problem;
    const auto line = static_cast<int>(parser.problem_mark.line);
    const auto startLine = static_cast<int>(parser.context_mark.line);
    if (problem == "found unexpected end of stream") return unclosedQuote(startLine);
    if (problem.ends_with("<document start>") || (problem.ends_with("node content") && line == 0)) {
      return unexpectedText(line);
    }
    return invalidYaml(input, problem, problem.ends_with("expected ':'") ? startLine : line);
  }

  void take(const yaml_event_t& event) {
    YamlNode node{.begin = offsets_.of(event.start_mark), .end = offsets_.of(event.end_mark)};
    switch (event.type) {
      case YAML_DOCUMENT_START_EVENT:
        builder_.startDocument();
        break;
      case YAML_SCALAR_EVENT:
        takeScalar(node, event);
        break;
      case YAML_ALIAS_EVENT:
        node.kind = YamlNode::Kind::alias;
        lastEnd_ = node.end;
        builder_.alias(node, std::string(viewOf(event.data.alias.anchor)));
        break;
      case YAML_SEQUENCE_START_EVENT:
        node.kind = YamlNode::Kind::sequence;
        open(node, event.data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE,
             viewOf(event.data.sequence_start.anchor));
        break;
      case YAML_MAPPING_START_EVENT:
        node.kind = YamlNode::Kind::mapping;
        open(node, event.data.mapping_start.style == YAML_FLOW_MAPPING_STYLE,
             viewOf(event.data.mapping_start.anchor));
        break;
      case YAML_SEQUENCE_END_EVENT:
      case YAML_MAPPING_END_EVENT:
        // Only a bracket has a width.
        if (node.end > node.begin) lastEnd_ = node.end;
        builder_.close(lastEnd_);
        break;
      default:
        break;
    }
  }

  void open(YamlNode node, bool isFlow, std::string_view anchor) {
    node.style = isFlow ? YamlNode::Style::flow : YamlNode::Style::block;
    node.inner = node.end;
    // A sequence that is not indented under its key starts after its first dash.
    const bool isBlockSequence = !isFlow && node.kind == YamlNode::Kind::sequence;
    if (isBlockSequence && !text_.substr(node.inner).starts_with('-')) --node.inner;
    lastEnd_ = node.inner;
    builder_.open(node, std::string(anchor));
  }

  void takeScalar(YamlNode node, const yaml_event_t& event) {
    const auto& scalar = event.data.scalar;
    std::string_view value(reinterpret_cast<const char*>(scalar.value), scalar.length);
    node.style = YamlNode::Style::block;
    if (scalar.style == YAML_PLAIN_SCALAR_STYLE) node.style = YamlNode::Style::plain;
    if (scalar.style == YAML_SINGLE_QUOTED_SCALAR_STYLE) node.style = YamlNode::Style::singleQuoted;
    if (scalar.style == YAML_DOUBLE_QUOTED_SCALAR_STYLE) node.style = YamlNode::Style::doubleQuoted;
    if (node.begin == node.end) node.begin = node.end = endOfIndicatorsBefore(node.begin);
    if (node.isBlockScalar()) node.end = endOfBlockScalar(node.end, value);
    lastEnd_ = node.end;

    std::string restored;
    if (hidesColons_) value = restored = replaceAll(value, colonStandIn, ":");
    builder_.scalar(node, viewOf(scalar.tag), value, std::string(viewOf(scalar.anchor)));
  }

  /// libyaml may place an empty scalar at the next token, which can be lines away.
  [[nodiscard]] std::uint32_t endOfIndicatorsBefore(std::size_t offset) const {
    std::size_t end = lastEnd_;
    for (std::size_t token = nextToken(text_, end); token < offset; token = nextToken(text_, end))
      end = token + 1;
    return static_cast<std::uint32_t>(end);
  }

  /// Leaves out the last line break, and the empty lines that are no part of the value.
  [[nodiscard]] std::uint32_t endOfBlockScalar(std::uint32_t end, std::string_view value) const {
    const std::string_view text = text_.substr(0, end);
    if (value != "\n" && !value.ends_with("\n\n"))
      return static_cast<std::uint32_t>(text.find_last_not_of("\r\n") + 1);
    if (text.ends_with("\r\n")) return end - 2;
    return text.ends_with('\n') || text.ends_with('\r') ? end - 1 : end;
  }

  std::string_view text_;
  Offsets offsets_;
  YamlTree::Builder builder_;
  bool hidesColons_;
  std::uint32_t lastEnd_ = 0;
};
// NOLINTEND(*-union-access)

}  // namespace

YamlTree parseYaml(std::string_view text) {
  for (bool hidesColons = false;; hidesColons = true) {
    if (auto tree = LibyamlReader(text, hidesColons).read()) return std::move(*tree);
  }
}

SyntaxError invalidYaml(std::string_view text, std::string_view problem, int linesIn) {
  const auto lines = split(text.substr(0, text.size() - 1), '\n');
  linesIn = std::clamp(linesIn, 0, static_cast<int>(lines.size()) - 1);
  const char* remedy = "check the indentation, brackets and quotes";
  for (int index = std::max(linesIn - 1, 0); index <= linesIn; ++index) {
    const std::string& line = lines.at(static_cast<std::size_t>(index));
    if (line.find("\u00a0") != npos) remedy = "replace the no-break space with a plain one";
    if (line.find('\t') < line.find_first_not_of(" \t")) remedy = "indent with spaces, not tabs";
  }
  return SyntaxError(fmt::format("not valid YAML: {}; {}", problem, remedy), linesIn);
}

SyntaxError unclosedQuote(int linesIn) {
  return SyntaxError("not valid YAML: a quote at or after this line is never closed", linesIn);
}

SyntaxError controlCharacter(std::string_view text, std::size_t offset) {
  const std::string_view rest = text.substr(offset);
  return SyntaxError(
      fmt::format("not valid YAML: control character {}; write it as an escape in double quotes",
                  printable(rest.substr(0, firstCharacter(rest).value_or(Character{0, 1}).bytes))),
      countLines(text.substr(0, offset)));
}

}  // namespace gangline
