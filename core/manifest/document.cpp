#include "manifest/document.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "gangline/error.hpp"
#include "manifest/json_reader.hpp"
#include "manifest/limits.hpp"
#include "manifest/text.hpp"
#include "manifest/tree_builder.hpp"
#include "manifest/unicode.hpp"
#include "manifest/yaml_reader.hpp"

namespace gangline {
namespace {

std::string_view firstLine(std::string_view text) {
  const auto end = text.find('\n');
  return end == npos ? text : text.substr(0, end + 1);
}

bool isBlankOrComment(std::string_view line) { return trim(line).empty() || trim(line).starts_with('#'); }

std::shared_ptr<const Source> decode(Source source) {
  auto text = toUtf8(std::move(source.text));
  if (!text) throw Error({.message = "not valid UTF-16; save it as UTF-8", .file = source.name});
  source.text = std::move(*text);
  return std::make_shared<const Source>(std::move(source));
}

void append(std::vector<Document>& documents, Document chunk) {
  const auto objects = splitJsonObjects(chunk.text);
  if (objects.empty()) documents.push_back(chunk);
  chunk.isJson = true;
  for (const auto object : objects) {
    if (documents.size() > limits::documents) return;
    chunk.text = object;
    documents.push_back(chunk);
    chunk.separator = {};
    chunk.line += countLines(object);
  }
}

}  // namespace

Json Document::parse(Parser parser) const {
  checkText();
  Json value;
  reportingLines(
      [&] { value = isJson ? readJson(text) : (parser != nullptr ? parser : parseYaml)(text).valueOf(); });
  return value;
}

void Document::checkText() const {
  reportingLines([&] {
    if (text.size() > limits::documentBytes) {
      throw LimitError(fmt::format("the document is larger than {} MiB; split it with `---`",
                                   limits::documentBytes / limits::mebibyte));
    }
    if (const auto invalid = findInvalidUtf8(text); invalid != npos) {
      throw SyntaxError("not valid UTF-8; save it as UTF-8", countLines(text.substr(0, invalid)));
    }
  });
}

void Document::reportingLines(const std::function<void()>& read) const {
  try {
    read();
  } catch (const SyntaxError& error) {
    throw Error({.message = error.what(), .file = source->name, .line = line + error.linesIn});
  }
}

std::string_view Document::header() const {
  std::size_t end = 0;
  while (end < text.size()) {
    const std::size_t next = std::min(text.find_first_of("\r\n", end), text.size() - 1) + 1;
    if (!isBlankOrComment(text.substr(end, next - end))) break;
    end = next;
  }
  return text.substr(0, end);
}

std::vector<Document> splitDocuments(Source source) {
  const auto decoded = decode(std::move(source));
  std::vector<Document> documents;
  int line = 1;
  for (std::string_view rest = decoded->text; !rest.empty();) {
    std::string_view separator;
    if (rest.starts_with("---")) {
      separator = firstLine(rest);
      if (!isBlankOrComment(separator.substr(3))) {
        throw Error(
            {"only a comment may follow `---`; start the document on the next line", decoded->name, line});
      }
      rest.remove_prefix(separator.size());
      ++line;
    }
    const auto nextSeparator = rest.find("\n---");
    auto text = nextSeparator == npos ? rest : rest.substr(0, nextSeparator + 1);
    if (rest.starts_with("---")) text = {};
    append(documents, {decoded, separator, text, line});
    if (documents.size() > limits::documents) {
      throw Error({fmt::format("more than {} documents; split the input", limits::documents), decoded->name});
    }
    line += countLines(text);
    rest.remove_prefix(text.size());
  }
  return documents;
}

}  // namespace gangline
