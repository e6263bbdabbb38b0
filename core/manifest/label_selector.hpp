#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "gangline/json.hpp"

namespace gangline {

/// kubectl's `-l`: `a=b`, `a!=b`, `a in (b,c)`, `a notin (b)`, `a` and `!a`, joined by commas.
class LabelSelector {
 public:
  /// Throws Error. The empty selector matches everything.
  explicit LabelSelector(std::string_view text);

  [[nodiscard]] bool matches(const Json& object) const;

 private:
  struct Requirement {
    std::string key;
    std::vector<std::string> values;  ///< Empty for any value.
    bool negated = false;
  };

  static Requirement parse(std::string_view text);

  std::vector<Requirement> requirements_;
};

/// A selector that matches at least the objects whose label `key` has one of `values`. Too many values would
/// not fit in a URL, so it then matches any value.
std::string selectorForAnyOf(std::string_view key, const std::vector<std::string>& values);

}  // namespace gangline
