#pragma once

// Reads lists of objects as an API server or kubectl writes them, which may be too large to hold.

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "gangline/json.hpp"
#include "manifest/field_mask.hpp"

namespace gangline {

/// Cuts a stream of JSON objects into the elements of each one's `items`, and then the rest of it. It only
/// counts brackets, and leaves all other faults to whoever parses the parts.
class ListSplitter {
 public:
  /// An item that is wholly within one piece is a view of that piece. Any other lasts only for the call.
  using Visitor = std::function<void(std::string_view)>;

  ListSplitter(Visitor visitItem, Visitor visitRoot)
      : visitItem_(std::move(visitItem)), visitRoot_(std::move(visitRoot)) {}

  // These throw SyntaxError.
  void feed(std::string_view piece);
  void finish() const;

 private:
  /// Skips to the end of the open string, and returns the position after it.
  std::size_t skipString(std::string_view piece, std::size_t from);
  /// Takes the text up to and including a bracket or comma that may end a part. False if it ends none.
  bool cutAt(std::string_view text);
  void keep(std::string_view text);

  Visitor visitItem_;
  Visitor visitRoot_;
  std::string root_;
  std::string item_;
  std::ptrdiff_t depth_ = 0;
  bool isInString_ = false;
  bool isEscaped_ = false;
  bool isInItems_ = false;
  bool hasItems_ = false;
};

/// Parses one object after another with simdjson, whose buffers it keeps.
class ObjectParser {
 public:
  ObjectParser();
  ObjectParser(const ObjectParser&) = delete;
  ObjectParser& operator=(const ObjectParser&) = delete;
  ~ObjectParser();

  // These throw SyntaxError.
  Json parse(std::string_view text, const FieldMask& mask);
  Json parse(std::string_view text, const std::function<const FieldMask&(std::string_view kind)>& maskOf);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gangline
