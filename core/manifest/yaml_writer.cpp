#include "manifest/yaml_writer.hpp"

#include <algorithm>
#include <string_view>

#include <fmt/core.h>

#include "manifest/text.hpp"
#include "manifest/unicode.hpp"
#include "manifest/yaml_scalar.hpp"

namespace gangline {
namespace {

/// True if `text` needs no escapes, given that the characters in `allowed` need none.
bool isAllVisible(std::string_view text, std::string_view allowed = "") {
  while (!text.empty()) {
    if (text.front() >= ' ' && text.front() <= '~') {
      text.remove_prefix(1);
      continue;
    }
    const auto character = firstCharacter(text);
    if (!character || (!isVisible(character->code) && allowed.find(text.front()) == npos)) return false;
    text.remove_prefix(character->bytes);
  }
  return true;
}

/// Also true for dates, `1:30` and `=`, which kubectl reads as strings and other YAML readers do not.
bool readsAsAnotherType(std::string_view text) {
  const bool numeral = text.substr(0, 1).find_first_of("+-.0123456789") == 0;
  return typedScalar(text).has_value() || text == "<<" || text == "=" ||
         (numeral && text.find_first_not_of("0123456789+-.:_ eETtZ") == npos);
}

bool canBePlain(std::string_view text) {
  constexpr std::string_view indicators = "?:,[]{}#&*!|>'\"%@` ";
  return !text.empty() && indicators.find(text.front()) == npos && !text.starts_with("- ") &&
         !text.starts_with("---") && !text.starts_with("...") && text.back() != ' ' && text.back() != ':' &&
         (text.find(' ') == npos || (text.find(": ") == npos && text.find(" #") == npos)) &&
         isAllVisible(text) && !readsAsAnotherType(text);
}

bool canBeLiteralBlock(std::string_view text) {
  return text.find('\n') != npos && text.find_first_of(" \t\n") != 0 && !text.ends_with("\n\n") &&
         text.find(" \n") == npos && !text.ends_with(' ') && isAllVisible(text, "\n\t");
}

/// YAML allows a key 1024 characters without a `?`, and an escape makes six of one.
bool isLongKey(std::string_view key) { return key.size() > 1024 / 6 - 2; }

std::string inlineString(std::string_view text, bool isInFlow = false) {
  if (canBePlain(text) && (!isInFlow || text.find_first_of(",[]{}?:") == npos)) return std::string(text);
  // Single quotes keep JSON in annotations readable.
  return writeQuoted(text, text.find('"') != npos && text.find('\'') == npos ? '\'' : '"');
}

void appendFlow(const Json& value, const FlowStyle& style, const std::string& lineStart, std::string& out) {
  if (value.is_string()) {
    const auto& text = value.get_ref<const std::string&>();
    out += style.isJson ? writeQuoted(text, '"') : inlineString(text, true);
    return;
  }
  if (!value.is_structured() || value.empty()) {
    out += value.dump();
    return;
  }
  const std::string inner = lineStart + std::string(style.indent);
  out += value.is_object() ? '{' : '[';
  for (auto entry = value.begin(); entry != value.end(); ++entry) {
    if (entry != value.begin()) out += style.indent.empty() ? ", " : ",";
    out += inner;
    if (value.is_object()) out += writeFlowKey(entry.key(), style);
    appendFlow(*entry, style, inner, out);
  }
  out.append(lineStart).append(value.is_object() ? "}" : "]");
}

class YamlWriter {
 public:
  YamlWriter(const Json& root, const BlockStyle& style) : style_(style), last_(&root) {
    while (isBlock(*last_)) last_ = &last_->back();
  }

  /// Writes a value that starts at the cursor; its further lines are indented by `indent`.
  void node(const Json& value, std::size_t indent) {
    if (value.is_string()) {
      string(value.get_ref<const std::string&>(), indent, style_.mayEndInLiteral || &value != last_);
    } else if (!isBlock(value)) {
      out_ += value.dump();
      out_ += '\n';
    } else {
      for (auto entry = value.begin(); entry != value.end(); ++entry) {
        if (entry != value.begin()) out_.append(indent, ' ');
        if (value.is_object()) {
          member(entry.key(), *entry, indent);
        } else {
          out_ += "- ";
          node(*entry, indent + 2);
        }
      }
    }
  }

  std::string take() { return std::move(out_); }

 private:
  static bool isBlock(const Json& value) { return value.is_structured() && !value.empty(); }

  void member(std::string_view key, const Json& value, std::size_t indent) {
    if (isLongKey(key)) out_ += "? ";
    out_ += inlineString(key);
    if (isLongKey(key)) out_.append("\n").append(indent, ' ');
    out_ += ':';
    const std::size_t inner = indent + (value.is_array() ? style_.sequenceIndent : style_.mappingIndent);
    if (isBlock(value)) {
      out_.append("\n").append(inner, ' ');
    } else {
      out_ += ' ';
    }
    node(value, inner);
  }

  void string(std::string_view text, std::size_t indent, bool mayBeLiteral) {
    if (indent == 0 || !mayBeLiteral || !canBeLiteralBlock(text)) {
      out_.append(inlineString(text)).append("\n");
      return;
    }
    const bool endsInBreak = text.ends_with('\n');
    out_ += endsInBreak ? "|\n" : "|-\n";
    for (const auto& line : split(text.substr(0, text.size() - (endsInBreak ? 1 : 0)), '\n')) {
      out_.append(line.empty() ? 0 : indent, ' ').append(line).append("\n");
    }
  }

  const BlockStyle& style_;
  const Json* last_;
  std::string out_;
};

}  // namespace

std::string writeYaml(const Json& value, const BlockStyle& style) {
  YamlWriter writer(value, style);
  writer.node(value, 0);
  return writer.take();
}

std::string writeFlow(const Json& value, const FlowStyle& style) {
  std::string out;
  appendFlow(value, style, style.indent.empty() ? "" : "\n", out);
  return out;
}

std::string writeFlowKey(std::string_view key, const FlowStyle& style) {
  if (style.isJson) return writeQuoted(key, '"') + ": ";
  return (isLongKey(key) ? "? " : "") + inlineString(key, true) + ": ";
}

std::string writeQuoted(std::string_view text, char quote) {
  if (quote == '\'' && isAllVisible(text)) return "'" + replaceAll(text, "'", "''") + "'";
  constexpr std::string_view escaped = "\"\\\n\r\t";
  constexpr std::string_view letters = "\"\\nrt";
  std::string out = "\"";
  while (!text.empty()) {
    const auto [code, bytes] = firstCharacter(text).value_or(Character{0xfffd, 1});
    if (const auto index = escaped.find(text.front()); index != npos) {
      out += {'\\', letters[index]};
    } else if (isVisible(code)) {
      out += text.substr(0, bytes);
    } else {
      out += fmt::format("\\u{:04x}", static_cast<unsigned>(code));
    }
    text.remove_prefix(bytes);
  }
  return out + '"';
}

}  // namespace gangline
