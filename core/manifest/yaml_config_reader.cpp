// yaml-cpp, with corrections for the input that it reads differently from kubectl.

#include <algorithm>
#include <sstream>

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include "manifest/limits.hpp"
#include "manifest/text.hpp"
#include "manifest/unicode.hpp"
#include "manifest/yaml_reader.hpp"
#include "manifest/yaml_text.hpp"

namespace gangline {
namespace {

constexpr std::string_view blank = " \t\r\n";

/// Never in valid UTF-8, and made by no escape.
constexpr char hiddenColon = '\xfe';

/// To kubectl `[host:]` is a list of one string, and to yaml-cpp a list of a mapping. So such colons are
/// hidden from yaml-cpp wherever they stand, and put back in each scalar.
void hideColons(std::string& text) {
  for (auto colon = text.find(':', 1); colon != npos; colon = text.find(':', colon + 1)) {
    if (isColonOfFlowWord(text, colon)) text[colon] = hiddenColon;
  }
}

/// yaml-cpp writes the escapes `\N` and `\_` as single Latin-1 bytes.
void repairEscapes(std::string& value) {
  for (std::size_t at = 0; at < value.size();) {
    const auto invalid = findInvalidUtf8(std::string_view(value).substr(at));
    if (invalid == npos) break;
    value.insert(at + invalid, 1, '\xc2');
    at += invalid + 2;
  }
}

std::string_view from(std::string_view text, std::size_t offset) {
  return text.substr(std::min(offset, text.size()));
}

std::string_view withoutAnchorAndTag(std::string_view source) {
  while (source.starts_with('&') || source.starts_with('!')) {
    source = from(source, source.find_first_not_of(blank, source.find_first_of(blank)));
  }
  return source;
}

void endInBreaks(std::string& value, int count) {
  const auto end = value.find_last_not_of('\n') + 1;
  value.resize(std::max(value.size(), end + static_cast<std::size_t>(count)), '\n');
}

/// Blank lines before a closing quote are line breaks, which is how PyYAML writes them. yaml-cpp keeps one.
void keepBreaksBeforeQuote(std::string& value, std::string_view source) {
  const char quote = source.front();
  std::size_t end = 1;
  for (; end < source.size(); ++end) {
    const bool escapes = quote == '"' ? source[end] == '\\' : source.substr(end, 2) == "''";
    if (!escapes && source[end] == quote) break;
    if (escapes) ++end;
  }
  const std::string_view inside = source.substr(0, end);
  endInBreaks(value, std::max(countLines(inside.substr(inside.find_last_not_of(blank))) - 1, 0));
}

/// `>+` keeps all final line breaks. yaml-cpp folds one away.
void keepBreaksOfFoldedBlock(std::string& value, std::string_view source) {
  const auto firstText = value.find_first_not_of('\n');
  if (firstText == npos || source.substr(0, source.find_first_of(blank)).find('+') == npos) return;
  std::size_t indent = npos;
  int breaks = 0;
  for (source = from(source, source.find('\n')); source.size() > 1;) {
    const std::string_view line = source.substr(1, source.find('\n', 1) - 1);
    source.remove_prefix(line.size() + 1);
    const auto spaces = line.find_first_not_of(" \r");
    if (indent == npos && spaces != npos) {
      indent = spaces - (value.find_first_not_of(' ', firstText) - firstText);
    }
    if (spaces < indent) break;
    const bool hasText = indent != npos && from(line, indent).find_first_not_of('\r') != npos;
    breaks = hasText ? 1 : breaks + 1;
  }
  endInBreaks(value, breaks);
}

/// Every byte keeps its offset.
std::string prepareForYamlCpp(std::string_view text) {
  std::string prepared(text);
  // yaml-cpp lets the end of input close a quoted string. An end-of-document marker does not.
  prepared += text.ends_with('\n') ? "...\n" : "\n...\n";
  for (auto at = prepared.find('\r'); at != npos; at = prepared.find('\r', at + 1)) {
    if (prepared[at + 1] != '\n') prepared[at] = '\n';  // yaml-cpp takes a lone CR for text.
  }
  hideColons(prepared);
  return prepared;
}

/// `source` is the document from the start of the scalar.
std::string correctScalar(std::string value, std::string_view source) {
  std::ranges::replace(value, hiddenColon, ':');
  source = withoutAnchorAndTag(source);
  if (source.starts_with('"')) repairEscapes(value);
  if (source.starts_with('"') || source.starts_with('\'')) keepBreaksBeforeQuote(value, source);
  if (source.starts_with('>')) keepBreaksOfFoldedBlock(value, source);
  return value;
}

class YamlEvents final : public YAML::EventHandler {
 public:
  YamlEvents(std::string_view text, std::string_view prepared) : prepared_(prepared), builder_(text) {}

  void OnDocumentStart(const YAML::Mark& mark) override {
    line_ = mark.line;
    builder_.startDocument();
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    builder_.scalar(nodeAt(mark, Kind::scalar), "", "", nameOf(anchor));
  }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    const YamlNode node = nodeAt(mark, Kind::scalar);
    builder_.scalar(node, tag == "?" ? "" : tag, correctScalar(text, from(prepared_, node.begin)),
                    nameOf(anchor));
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    builder_.alias(nodeAt(mark, Kind::alias), nameOf(anchor));
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    builder_.open(nodeAt(mark, Kind::sequence), nameOf(anchor));
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    builder_.open(nodeAt(mark, Kind::mapping), nameOf(anchor));
  }
  void OnSequenceEnd() override { builder_.close(0); }
  void OnMapEnd() override { builder_.close(0); }

  [[nodiscard]] int line() const { return line_; }
  YamlTree finish() && { return std::move(builder_).finish(); }

 private:
  using Kind = YamlNode::Kind;

  static std::string nameOf(YAML::anchor_t anchor) {
    return anchor == YAML::NullAnchor ? "" : std::to_string(anchor);
  }

  YamlNode nodeAt(const YAML::Mark& mark, Kind kind) {
    line_ = mark.line;
    return {.kind = kind, .begin = static_cast<std::uint32_t>(mark.pos)};
  }

  std::string_view prepared_;
  YamlTree::Builder builder_;
  int line_ = 0;
};

YamlTree parseWithYamlCpp(std::string_view text) {
  const std::string prepared = prepareForYamlCpp(text);
  std::istringstream stream(prepared);
  YamlEvents events(text, prepared);
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(events)) {
    }
  } catch (SyntaxError& error) {
    error.linesIn = events.line();
    throw;
  } catch (const YAML::Exception& error) {
    if (error.msg == YAML::ErrorMsg::DOC_IN_SCALAR) throw unclosedQuote(events.line());
    throw invalidYaml(text, error.msg, error.mark.line);
  }
  return std::move(events).finish();
}

/// yaml-cpp scans to the end of all open brackets before it reports the first. So where very many seem
/// open, which may be mere text, the part up to there is tried alone.
void refuseBracketFlood(std::string_view text) {
  std::size_t open = 0;
  const auto* flood = std::ranges::find_if(text, [&](char c) {
    if (c == '[' || c == '{') ++open;
    if ((c == ']' || c == '}') && open > 0) --open;
    return open > 10 * limits::nesting;
  });
  if (flood == text.end()) return;
  try {
    parseWithYamlCpp({text.begin(), flood});
  } catch (const LimitError&) {
    throw;
  } catch (const SyntaxError&) {
    return;  // Cutting the text short broke it, as expected.
  }
}

}  // namespace

YamlTree parseConfigYaml(std::string_view text) {
  // yaml-cpp takes control characters as text, and one of them as the end of input.
  const auto* control = std::ranges::find_if(
      text, [](unsigned char c) { return (c < ' ' && c != '\n' && c != '\r' && c != '\t') || c == '\x7f'; });
  if (control != text.end()) throw controlCharacter(text, static_cast<std::size_t>(control - text.begin()));
  refuseBracketFlood(text);
  return parseWithYamlCpp(text);
}

}  // namespace gangline
