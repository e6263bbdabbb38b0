#pragma once

#include "gangline/json.hpp"
#include "support/dice.hpp"

namespace gangline::test {

inline Json smallValue(Dice& dice) {
  static const Json values =
      Json::parse(R"(["x", "yes", "a: b", "it's", "{\"v\":1}", "a\nb\n", "", "é", "a, b", 7, 0.5, true,
    null, {}, [], {"name": "a"}, ["p", "q"], [{"name": "b", "list": [1]}], {"a": {"b": [[1], {}]}}])");
  return values[dice.below(values.size())];
}

/// `value` with about one in `rarity` of its parts replaced or removed, and as many added.
inline Json randomlyChanged(const Json& value, Dice& dice, std::size_t rarity) {
  if (!value.is_structured()) return value;
  Json changed(value.type());
  const auto add = [&](const std::string& key, Json part) {
    changed.is_object() ? changed[key] = std::move(part) : changed.emplace_back(std::move(part));
  };
  const auto mayAdd = [&] {
    while (dice.oneIn(rarity)) add(dice.pick({"new", "a.b/c", "y", "with space", "a"}), smallValue(dice));
  };
  for (auto part = value.begin(); part != value.end(); ++part) {
    if (value.is_array()) mayAdd();
    if (dice.oneIn(rarity)) continue;
    add(value.is_object() ? part.key() : "",
        dice.oneIn(rarity) ? smallValue(dice) : randomlyChanged(*part, dice, rarity));
  }
  mayAdd();
  return changed;
}

}  // namespace gangline::test
