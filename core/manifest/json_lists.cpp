#include "manifest/json_lists.hpp"

#include <array>
#include <cstdint>
#include <simdjson.h>

#include <fmt/core.h>

#include "manifest/text.hpp"
#include "manifest/tree_builder.hpp"

namespace gangline {
namespace {

namespace dom = simdjson::dom;

constexpr auto isStructural = [] {
  std::array<bool, 256> table{};
  for (const char c : std::string_view("\"{}[],")) table.at(static_cast<unsigned char>(c)) = true;
  return table;
}();

bool isBlankText(std::string_view text) { return text.find_first_not_of(" \t\r\n") == npos; }

bool endsWithItemsKey(std::string_view text) {
  const auto dropSpace = [&] { text = text.substr(0, text.find_last_not_of(" \t\r\n") + 1); };
  dropSpace();
  if (!text.ends_with(':')) return false;
  text.remove_suffix(1);
  dropSpace();
  return text.ends_with(R"("items")") && !text.ends_with(R"(\"items")");
}

Json treeOf(dom::element element, const FieldMask& mask, std::size_t depth);

Json mappingOf(dom::object object, const FieldMask& mask, std::size_t depth) {
  Json mapping = Json::object();
  auto& members = mapping.get_ref<Json::object_t&>();
  members.reserve(object.size());  // Growing would copy the members, whose keys are const.
  for (const auto [key, value] : object) {
    if (const FieldMask* inner = mask.of(key)) members.emplace_back(key, treeOf(value, *inner, depth));
  }
  return mapping;
}

Json treeOf(dom::element element, const FieldMask& mask, std::size_t depth) {
  if (element.is_string()) return element.get_string().value_unsafe();
  if (element.is_object() || element.is_array()) checkNesting(depth + 1);
  if (element.is_object()) return mappingOf(element.get_object().value_unsafe(), mask, depth + 1);
  if (element.is_array()) {
    const dom::array elements = element.get_array().value_unsafe();
    Json list = Json::array();
    list.get_ref<Json::array_t&>().reserve(elements.size());
    for (const dom::element one : elements) list.push_back(treeOf(one, mask, depth + 1));
    return list;
  }
  if (element.is_int64()) return element.get_int64().value_unsafe();
  if (element.is_number()) return number(element.get_double().value_unsafe());
  return element.is_bool() ? Json(element.get_bool().value_unsafe()) : Json();
}

}  // namespace

void ListSplitter::feed(std::string_view piece) {
  std::size_t start = 0;
  std::size_t at = isInString_ ? skipString(piece, 0) : 0;
  while (at < piece.size()) {
    const char c = piece[at++];
    if (!isStructural[static_cast<unsigned char>(c)]) continue;
    if (c == '"') {
      at = skipString(piece, at);
      continue;
    }
    if (c == '{' || c == '[') checkNesting(static_cast<std::size_t>(++depth_));
    if (c == '}' || c == ']') --depth_;
    if (depth_ <= 2 && cutAt(piece.substr(start, at - start))) start = at;
  }
  keep(piece.substr(start));
}

std::size_t ListSplitter::skipString(std::string_view piece, std::size_t from) {
  isInString_ = true;
  for (std::size_t at = from; at < piece.size(); ++at) {
    if (isEscaped_) {
      isEscaped_ = false;
    } else if (piece[at] == '\\') {
      isEscaped_ = true;
    } else if (piece[at] == '"') {
      isInString_ = false;
      return at + 1;
    }
  }
  return piece.size();
}

bool ListSplitter::cutAt(std::string_view text) {
  const char last = text.back();
  text.remove_suffix(1);
  if (!isInItems_) {
    keep(text);
    isInItems_ = last == '[' && depth_ == 2 && endsWithItemsKey(root_);
    hasItems_ = false;
    root_ += last;
    if (depth_ <= 0) visitRoot_(std::exchange(root_, ""));
    return true;
  }
  if (depth_ == 2 && last != ',') return false;
  if (!item_.empty()) text = item_ += text;
  if (hasItems_ || last == ',' || !isBlankText(text)) visitItem_(text);
  item_.clear();
  hasItems_ = true;
  isInItems_ = last == ',';
  if (!isInItems_) root_ += last;
  return true;
}

void ListSplitter::keep(std::string_view text) {
  std::string& kept = isInItems_ ? item_ : root_;
  if (kept.size() + text.size() > limits::inputBytes) {
    throw LimitError(fmt::format("one object is larger than {} MiB", limits::inputBytes / limits::mebibyte));
  }
  kept += text;
}

void ListSplitter::finish() const {
  if (!isBlankText(root_)) throw SyntaxError("not valid JSON: it ends in the middle of a value");
}

struct ObjectParser::State {
  dom::parser parser;
};

ObjectParser::ObjectParser() : state_(std::make_unique<State>()) {}
ObjectParser::~ObjectParser() = default;

Json ObjectParser::parse(std::string_view text, const FieldMask& mask) {
  return parse(text, [&](std::string_view /*kind*/) -> const FieldMask& { return mask; });
}

Json ObjectParser::parse(std::string_view text,
                         const std::function<const FieldMask&(std::string_view kind)>& maskOf) {
  dom::element root;
  if (const auto error = state_->parser.parse(text.data(), text.size()).get(root);
      error != simdjson::SUCCESS) {
    if (error == simdjson::DEPTH_ERROR) checkNesting(SIZE_MAX);
    throw SyntaxError(std::string("not valid JSON: ") + simdjson::error_message(error));
  }
  std::string_view kind;
  return treeOf(root, maskOf(root["kind"].get(kind) == simdjson::SUCCESS ? kind : ""), 0);
}

}  // namespace gangline
