#include "manifest/label_selector.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "gangline/error.hpp"
#include "gangline/names.hpp"
#include "manifest/text.hpp"
#include "manifest/tree.hpp"

namespace gangline {

LabelSelector::LabelSelector(std::string_view text) {
  if (trim(text).empty()) return;
  bool inSet = false;
  std::size_t start = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '(' || text[i] == ')') inSet = text[i] == '(';
    if (text[i] != ',' || inSet) continue;
    requirements_.push_back(parse(trim(text.substr(start, i - start))));
    start = i + 1;
  }
  requirements_.push_back(parse(trim(text.substr(start))));
}

LabelSelector::Requirement LabelSelector::parse(std::string_view text) {
  const std::string_view key = text.substr(0, text.find_first_of(" !="));
  std::string_view rest = trim(text.substr(key.size()));
  const auto take = [&](std::string_view word) {
    if (!rest.starts_with(word)) return false;
    rest = trim(rest.substr(word.size()));
    return true;
  };

  Requirement result{std::string(key), {}, rest.starts_with('!') || rest.starts_with("notin")};
  bool understood = true;
  if (key.empty() && take("!")) {
    result.key = rest;
  } else if (take("!=") || take("==") || take("=")) {
    result.values.emplace_back(rest);
  } else if ((take("notin") || take("in")) && take("(") && rest.ends_with(')')) {
    for (const auto& value : split(rest.substr(0, rest.size() - 1), ',')) {
      result.values.emplace_back(trim(value));
    }
  } else {
    understood = key == text;
  }
  if (!understood || !isMetadataKey(result.key) || !std::ranges::all_of(result.values, isLabelValue)) {
    throw Error({.message = fmt::format("cannot read {}; write a=b, a!=b, a in (b,c), a notin (b), a or !a",
                                        inQuotes(text)),
                 .object = "--selector"});
  }
  return result;
}

bool LabelSelector::matches(const Json& object) const {
  return std::ranges::all_of(requirements_, [&](const Requirement& wanted) {
    const Json* label = find(object, FieldPath::label(wanted.key));
    const bool found = label != nullptr &&
                       (wanted.values.empty() || std::ranges::count(wanted.values, plainText(*label)) > 0);
    return found != wanted.negated;
  });
}

std::string selectorForAnyOf(std::string_view key, const std::vector<std::string>& values) {
  constexpr std::size_t mostInUrl = 50;
  return std::string(key) + (values.size() > mostInUrl ? "" : " in (" + join(values, ",") + ")");
}

}  // namespace gangline
