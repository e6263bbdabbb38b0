#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "gangline/json.hpp"
#include "manifest/limits.hpp"

namespace gangline {

/// Text that is not YAML or JSON as Kubernetes reads it.
struct SyntaxError : std::runtime_error {
  explicit SyntaxError(const std::string& message, int lines = 0)
      : std::runtime_error(message), linesIn(lines) {}
  int linesIn;  ///< Lines before the fault, counted from the start of the text.
};

/// Thrown for text past a limit, which no amount of further text can make right.
struct LimitError : SyntaxError {
  using SyntaxError::SyntaxError;
};

/// Throws LimitError if `depth` is above `most`.
void checkNesting(std::size_t depth, std::size_t most = limits::nesting);

/// Turns a parser's events into a Json tree, in linear time and to a bounded depth.
class TreeBuilder {
 public:
  explicit TreeBuilder(std::size_t maxDepth = limits::nesting) : maxDepth_(maxDepth) {}

  void open(Json::value_t container);
  /// The finished container, which the caller then adds or keeps.
  Json close();

  void key(std::string name);
  /// Appends to the open list, completes the last key (a repeated key wins, as in kubectl), or sets the root.
  void add(Json value);

  [[nodiscard]] std::size_t depth() const { return depth_; }
  Json takeRoot() { return std::move(root_); }

 private:
  struct Level {
    bool isMapping = false;
    std::vector<std::string> keys;
    Json::array_t values;
  };

  std::vector<Level> levels_;  // Kept when closed, for their storage.
  std::size_t maxDepth_;
  std::size_t depth_ = 0;
  Json root_;
};

/// A number as Go's JSON gives it: 1e3 and 1.0 are integers.
Json number(double value);

}  // namespace gangline
