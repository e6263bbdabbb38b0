#include "manifest/yaml_writer.hpp"

#include <algorithm>
#include <string_view>

#include <fmt/core.h>

#include "manifest/text.hpp"
#include "manifest/unicode.hpp"
#include "manifest/yaml_scalar.hpp"

namespace gangline {
namespace {

constexpr std::size_t indentStep = 2;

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
  const bool numeral = text.find_first_of("+-.0123456789") == 0;
  return typedScalar(text).has_value() || text == "<<" || text == "=" ||
         (numeral && text.find_first_not_of("0123456789+-.:_ eETtZ") == npos);
}

bool canBePlain(std::string_view text) {
  constexpr std::string_view indicators = "?:,[]{}#&*!|>'\"%@` ";
  return !text.empty() && indicators.find(text.front()) == npos && !text.starts_with("- ") &&
         !text.starts_with("---") && !text.starts_with("...") && text.back() != ' ' && text.back() != ':' &&
         text.find(": ") == npos && text.find(" #") == npos && isAllVisible(text) &&
         !readsAsAnotherType(text);
}

bool canBeLiteralBlock(std::string_view text) {
  return text.find('\n') != npos && text.find_first_of(" \t\n") != 0 && !text.ends_with("\n\n") &&
         text.find(" \n") == npos && !text.ends_with(' ') && isAllVisible(text, "\n\t");
}

class YamlWriter {
 public:
  /// Writes a value that starts at the cursor; its further lines are indented by `indent`.
  void node(const Json& value, std::size_t indent) {
    if (value.is_string()) {
      string(value.get_ref<const std::string&>(), indent);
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
          node(*entry, indent + indentStep);
        }
      }
    }
  }

  std::string take() { return std::move(out_); }

 private:
  static bool isBlock(const Json& value) { return value.is_structured() && !value.empty(); }

  void member(std::string_view key, const Json& value, std::size_t indent) {
    // YAML allows a key 1024 characters without a `?`, and an escape makes six of one.
    const bool longKey = key.size() > 1024 / 6 - 2;
    if (longKey) out_ += "? ";
    inlineString(key);
    if (longKey) out_.append("\n").append(indent, ' ');
    out_ += ':';
    const std::size_t inner = value.is_array() ? indent : indent + indentStep;
    if (isBlock(value)) {
      out_.append("\n").append(inner, ' ');
    } else {
      out_ += ' ';
    }
    node(value, inner);
  }

  void string(std::string_view text, std::size_t indent) {
    if (indent == 0 || !canBeLiteralBlock(text)) {
      inlineString(text);
      out_ += '\n';
      return;
    }
    const bool endsInBreak = text.ends_with('\n');
    out_ += endsInBreak ? "|\n" : "|-\n";
    for (const auto& line : split(text.substr(0, text.size() - (endsInBreak ? 1 : 0)), '\n')) {
      out_.append(line.empty() ? 0 : indent, ' ').append(line).append("\n");
    }
  }

  void inlineString(std::string_view text) {
    if (canBePlain(text)) {
      out_ += text;
    } else if (text.find('"') != npos && text.find('\'') == npos && isAllVisible(text)) {
      out_.append("'").append(text).append("'");  // Keeps JSON in annotations readable.
    } else {
      doubleQuoted(text);
    }
  }

  void doubleQuoted(std::string_view text) {
    constexpr std::string_view escaped = "\"\\\n\r\t";
    constexpr std::string_view letters = "\"\\nrt";
    out_ += '"';
    while (!text.empty()) {
      const auto [code, bytes] = firstCharacter(text).value_or(Character{0xfffd, 1});
      if (const auto index = escaped.find(text.front()); index != npos) {
        out_ += {'\\', letters[index]};
      } else if (isVisible(code)) {
        out_ += text.substr(0, bytes);
      } else {
        out_ += fmt::format("\\u{:04x}", static_cast<unsigned>(code));
      }
      text.remove_prefix(bytes);
    }
    out_ += '"';
  }

  std::string out_;
};

}  // namespace

std::string writeYaml(const Json& value) {
  YamlWriter writer;
  writer.node(value, 0);
  return writer.take();
}

}  // namespace gangline
