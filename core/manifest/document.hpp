#pragma once

#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "gangline/json.hpp"
#include "gangline/source.hpp"

namespace gangline {

class YamlTree;

/// One document of a source, not yet parsed. Separator and text together are its exact bytes.
struct Document {
  std::shared_ptr<const Source> source;
  std::string_view separator;  ///< The `---` line before it, if it has one.
  std::string_view text;
  int line = 1;  ///< Where `text` starts.
  bool isJson = false;

  using Parser = YamlTree (*)(std::string_view);

  /// Null for a document that is empty or all comments. YAML is parsed as a manifest, unless `parser` is
  /// given.
  [[nodiscard]] Json parse(Parser parser = nullptr) const;

  /// Throws if the text is too large, or not UTF-8.
  void checkText() const;
  /// Calls `read`, and turns its SyntaxError into an Error with the file and line.
  void reportingLines(const std::function<void()>& read) const;

  /// The comments and blank lines before the first content.
  [[nodiscard]] std::string_view header() const;
};

/// Cuts a source where kubectl does: at `---` lines, and between concatenated JSON objects.
std::vector<Document> splitDocuments(Source source);

}  // namespace gangline
