#include "manifest/yaml_reader.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>
#include <unordered_map>

#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include "manifest/limits.hpp"
#include "manifest/text.hpp"
#include "manifest/tree_builder.hpp"
#include "manifest/unicode.hpp"
#include "manifest/yaml_quirks.hpp"
#include "manifest/yaml_scalar.hpp"

namespace gangline {
namespace {

constexpr std::string_view standardTag = "tag:yaml.org,2002:";

Json taggedScalar(std::string_view type, const std::string& text) {
  if (type == "binary") {
    const auto bytes = YAML::DecodeBase64(text);
    std::string decoded(bytes.begin(), bytes.end());
    if ((decoded.empty() && !text.empty()) || findInvalidUtf8(decoded) != std::string_view::npos) {
      throw SyntaxError("a !!binary value must be base64 for UTF-8 text; write it as a string");
    }
    return decoded;
  }
  if (type != "int" && type != "float" && type != "bool" && type != "null") return text;
  const Json value = typedScalar(text).value_or(text);
  const bool matches = (type == "int" && value.is_number_integer()) ||
                       (type == "float" && value.is_number()) || (type == "bool" && value.is_boolean()) ||
                       (type == "null" && value.is_null());
  if (!matches) throw SyntaxError(fmt::format("{} is not a !!{}; remove the tag", inQuotes(text), type));
  return value;
}

Json scalar(std::string_view tag, std::string text) {
  if (tag.starts_with(standardTag)) return taggedScalar(tag.substr(standardTag.size()), text);
  if (auto typed = tag == "?" ? typedScalar(text) : std::nullopt) return std::move(*typed);
  return text;
}

struct Bulk {
  std::size_t bytes = 16;
  std::size_t height = 0;
};

Bulk measure(const Json& value) {
  Bulk bulk;
  if (value.is_string()) bulk.bytes += value.get_ref<const std::string&>().size();
  if (!value.is_structured()) return bulk;
  for (auto entry = value.begin(); entry != value.end(); ++entry) {
    const Bulk inner = measure(*entry);
    bulk.bytes += inner.bytes + (value.is_object() ? entry.key().size() : 0);
    bulk.height = std::max(bulk.height, inner.height);
  }
  ++bulk.height;
  return bulk;
}

class YamlEvents final : public YAML::EventHandler {
 public:
  explicit YamlEvents(std::string_view source)
      : source_(source), aliasBudget_(std::min(source.size() * limits::aliasGrowth, limits::aliasBytes)) {}

  void OnDocumentStart(const YAML::Mark& mark) override {
    line_ = mark.line;
    if (std::exchange(started_, true)) {
      throw SyntaxError("unexpected text; check the indentation, or put `---` between documents");
    }
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    line_ = mark.line;
    finish(nullptr, anchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    line_ = mark.line;
    if (text == "<<" && tag == "?" && tree_.wantsKey() && !merging()) {
      mergeDepths_.push_back(tree_.depth());
      return;
    }
    Json value = scalar(
        tag,
        correctScalar(text, source_.substr(std::min(static_cast<std::size_t>(mark.pos), source_.size()))));
    if (value.is_number_float() && !std::isfinite(value.get<double>())) {
      throw SyntaxError(fmt::format("JSON has no number {}; quote it", text));
    }
    finish(std::move(value), anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    line_ = mark.line;
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) {
      throw SyntaxError("an alias stands inside its own anchor; write the value out");
    }
    tree_.checkDepth(spend(found->second).height);
    finish(found->second, YAML::NullAnchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(Json::value_t::array, mark, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(Json::value_t::object, mark, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

  [[nodiscard]] int line() const { return line_; }
  Json takeRoot() { return tree_.takeRoot(); }

 private:
  void open(Json::value_t container, const YAML::Mark& mark, YAML::anchor_t anchor) {
    line_ = mark.line;
    tree_.open(container);
    openAnchors_.push_back(anchor);
  }

  void close() {
    const auto anchor = openAnchors_.back();
    openAnchors_.pop_back();
    finish(tree_.close(), anchor);
  }

  void finish(Json value, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) {
      spend(value);
      anchors_[anchor] = value;
    }
    if (merging()) {
      mergeDepths_.pop_back();
      merge(std::move(value));
    } else if (tree_.wantsKey()) {
      tree_.key(keyText(std::move(value)));
    } else {
      tree_.add(std::move(value));
    }
  }

  [[nodiscard]] bool merging() const { return !mergeDepths_.empty() && mergeDepths_.back() == tree_.depth(); }

  /// As in kubectl, `<<` stands for its keys written in its place, and the first of a list wins.
  void merge(Json value) {
    Json::array_t mappings =
        value.is_array() ? std::move(value.get_ref<Json::array_t&>()) : Json::array_t(1, value);
    std::ranges::reverse(mappings);
    for (auto& mapping : mappings) {
      if (!mapping.is_object()) throw SyntaxError("`<<` takes a mapping or a list of mappings");
      for (auto& [key, member] : mapping.get_ref<Json::object_t&>()) {
        tree_.key(key);
        tree_.add(std::move(member));
      }
    }
  }

  Bulk spend(const Json& copied) {
    const Bulk bulk = measure(copied);
    if (bulk.bytes > aliasBudget_) {
      throw LimitError(fmt::format("aliases expand the document by more than {} times or {} MiB; use fewer",
                                   limits::aliasGrowth, limits::aliasBytes / limits::mebibyte));
    }
    aliasBudget_ -= bulk.bytes;
    return bulk;
  }

  std::string_view source_;
  TreeBuilder tree_;
  std::vector<YAML::anchor_t> openAnchors_;
  std::vector<std::size_t> mergeDepths_;
  std::unordered_map<YAML::anchor_t, Json> anchors_;
  std::size_t aliasBudget_;
  int line_ = 0;
  bool started_ = false;
};

/// yaml-cpp's messages do not name the causes that cannot be seen.
std::string remedyFor(std::string_view text, int linesIn) {
  const auto lines = split(text, '\n');
  for (int index = linesIn; index >= std::max(linesIn - 1, 0); --index) {
    const std::string& line = lines.at(static_cast<std::size_t>(index));
    if (line.find('\t') < line.find_first_not_of(" \t")) return "indent with spaces, not tabs";
    if (line.find("\u00a0") != npos) return "replace the no-break space with a plain one";
  }
  return "check the indentation, brackets and quotes";
}

Json parse(std::string_view text) {
  const std::string prepared = prepareForYamlCpp(text);
  std::istringstream stream(prepared);
  YamlEvents events(prepared);
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(events)) {
    }
    return events.takeRoot();
  } catch (SyntaxError& error) {
    error.linesIn = events.line();
    throw;
  } catch (const YAML::Exception& error) {
    if (error.msg == YAML::ErrorMsg::DOC_IN_SCALAR) {
      throw SyntaxError("not valid YAML: a quote at or after this line is never closed", events.line());
    }
    const int lastLine = countLines(text.substr(0, text.size() - 1));
    const int line = std::clamp(error.mark.line, 0, lastLine);
    throw SyntaxError(fmt::format("not valid YAML: {}; {}", error.msg, remedyFor(text, line)), line);
  }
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
    parse({text.begin(), flood});
  } catch (const LimitError&) {
    throw;
  } catch (const SyntaxError&) {
    return;  // Cutting the text short broke it, as expected.
  }
}

/// yaml-cpp takes control characters as text, and one of them as the end of input.
void refuseControlCharacters(std::string_view text) {
  const auto* found = std::ranges::find_if(
      text, [](unsigned char c) { return (c < ' ' && c != '\n' && c != '\r' && c != '\t') || c == '\x7f'; });
  if (found == text.end()) return;
  throw SyntaxError(
      fmt::format("not valid YAML: control character {}; write it as an escape in double quotes",
                  printable({found, 1})),
      countLines({text.begin(), found}));
}

}  // namespace

Json readYaml(std::string_view text) {
  refuseControlCharacters(text);
  refuseBracketFlood(text);
  return parse(text);
}

int linesBefore(std::string_view text, const FieldPath& path) {
  constexpr std::size_t tooCostly = 2 * limits::mebibyte;  // Nodes take 60 times their text.
  int lines = 0;
  if (text.size() > tooCostly) return lines;
  try {
    YAML::Node node = YAML::Load(std::string(text));
    lines = std::max(node.Mark().line, 0);
    for (const auto& segment : path.segments()) {
      const YAML::Node parent = node;
      std::size_t index = 0;
      for (const auto& entry : parent) {
        if (parent.IsMap() ? entry.first.Scalar() != segment : std::to_string(index++) != segment) continue;
        lines = (parent.IsMap() ? entry.first : entry).Mark().line;
        node.reset(parent.IsMap() ? entry.second : entry);
      }
      if (node.is(parent)) break;
    }
  } catch (const YAML::Exception&) {
    return lines;  // Some JSON is not YAML.
  }
  return lines;
}

}  // namespace gangline
