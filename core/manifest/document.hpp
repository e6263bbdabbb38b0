#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "gangline/json.hpp"
#include "gangline/source.hpp"

namespace gangline {

/// One document of a source, not yet parsed. Separator and text together are its exact bytes.
struct Document {
  std::shared_ptr<const Source> source;
  std::string_view separator;  ///< The `---` line before it, if it has one.
  std::string_view text;
  int line = 1;  ///< Where `text` starts.
  bool isJson = false;

  /// Null for a document that is empty or all comments.
  [[nodiscard]] Json parse() const;

  /// The comments and blank lines before the first content.
  [[nodiscard]] std::string_view header() const;
};

/// Cuts a source where kubectl does: at `---` lines, and between concatenated JSON objects.
std::vector<Document> splitDocuments(Source source);

}  // namespace gangline
