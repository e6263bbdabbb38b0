#include "manifest/json_reader.hpp"

#include <cstdint>
#include <limits>

#include "manifest/text.hpp"
#include "manifest/tree_builder.hpp"

namespace gangline {
namespace {

constexpr std::string_view whiteSpace = " \t\r\n";

class JsonEvents final : public Json::json_sax_t {
 public:
  JsonEvents(std::string_view text, std::size_t maxDepth) : text_(text), tree_(maxDepth) {}

  bool null() override { return add(nullptr); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(std::int64_t value) override { return add(value); }
  bool number_unsigned(std::uint64_t value) override {
    const bool fits = value <= std::numeric_limits<std::int64_t>::max();
    return add(fits ? Json(static_cast<std::int64_t>(value)) : Json(static_cast<double>(value)));
  }
  bool number_float(double value, const std::string& /*text*/) override { return add(number(value)); }
  bool string(std::string& value) override { return add(value); }
  bool binary(Json::binary_t& /*value*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return open(Json::value_t::object); }
  bool start_array(std::size_t /*size*/) override { return open(Json::value_t::array); }
  bool end_object() override { return add(tree_.close()); }
  bool end_array() override { return add(tree_.close()); }
  bool key(std::string& name) override {
    tree_.key(name);
    return true;
  }

  bool parse_error(std::size_t offset, const std::string& /*token*/, const Json::exception& error) override {
    // The library's text is "[id] parse error at line L, column C: reason; last read: <any amount of input>".
    std::string_view reason = error.what();
    reason = reason.substr(reason.find(reason.find(": ") == std::string_view::npos ? "] " : ": ") + 2);
    const auto read = text_.substr(0, offset == 0 ? 0 : offset - 1);
    throw SyntaxError("not valid JSON: " + std::string(reason.substr(0, reason.find("; last read"))),
                      countLines(read));
  }

  Json takeRoot() { return tree_.takeRoot(); }

 private:
  bool add(Json value) {
    tree_.add(std::move(value));
    return true;
  }
  bool open(Json::value_t container) {
    tree_.open(container);
    return true;
  }

  std::string_view text_;
  TreeBuilder tree_;
};

/// The length of the bracketed value that starts `text`, or all of it if that never closes.
std::size_t bracketedLength(std::string_view text) {
  std::size_t depth = 0;
  bool inString = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"') {
      inString = !inString;
    } else if (inString) {
      i += c == '\\' ? 1 : 0;
    } else if (c == '{' || c == '[') {
      ++depth;
    } else if ((c == '}' || c == ']') && --depth == 0) {
      return i + 1;
    }
  }
  return text.size();
}

Json read(std::string_view text, std::size_t maxDepth) {
  JsonEvents events(text, maxDepth);
  Json::sax_parse(text, &events);
  return events.takeRoot();
}

}  // namespace

Json readJson(std::string_view text) { return read(text, limits::nesting); }

Json readTrustedJson(std::string_view text) { return read(text, std::numeric_limits<std::size_t>::max()); }

std::vector<std::string_view> splitJsonObjects(std::string_view text) {
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    const auto start = text.find_first_not_of(whiteSpace);
    if (start == std::string_view::npos || text[start] != '{') return {};
    const auto end = text.find_first_not_of(whiteSpace, start + bracketedLength(text.substr(start)));
    pieces.push_back(text.substr(0, end));
    text.remove_prefix(pieces.back().size());
  }
  // As in kubectl, the first value decides between JSON and YAML.
  if (!pieces.empty() && !Json::accept(pieces.front())) return {};
  return pieces;
}

}  // namespace gangline
