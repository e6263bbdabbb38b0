#pragma once

// Options that a workload states in an annotation. See `Option::annotation`.

#include <algorithm>
#include <charconv>
#include <string>

#include "gangline/sdk/steps.hpp"

namespace gangline::sdk::detail {

/// The value of a label or annotation on the pods that have it. Throws Refusal if they disagree.
inline std::string valueOfPods(const Gang& gang, const Path& path) {
  auto values = gang.valuesOf(path);
  values.erase("");
  if (values.size() > 1) {
    throw Refusal(path.back() + " differs between the pods, and only one counts; make them agree");
  }
  return values.empty() ? "" : *values.begin();
}

/// The same, unless the workload object has the key.
inline std::string statedValue(const Gang& gang, const Path& path) {
  const std::string own = textAt(gang.workload, path);
  return own.empty() ? valueOfPods(gang, path) : own;
}

inline Json typedValue(const Option& option, const std::string& text) {
  const auto refusal = [&](const std::string& wanted) {
    return Refusal(option.annotation + " must be " + wanted + ", not " + Json(text).dump());
  };
  if (option.type == Option::Type::boolean) {
    if (text != "true" && text != "false") throw refusal("true or false");
    return text == "true";
  }
  if (option.type == Option::Type::integer) {
    int number = 0;
    const char* end = text.data() + text.size();
    const auto read = std::from_chars(text.data(), end, number);
    if (read.ec != std::errc() || read.ptr != end) throw refusal("a whole number");
    return number;
  }
  if (!option.choices.empty() && std::ranges::count(option.choices, text) == 0) {
    throw refusal("one of " + Json(option.choices).dump());
  }
  return text;
}

inline void addWorkloadOptions(const Decorator& plugin, Context& context) {
  for (const Option& option : plugin.options()) {
    const std::string text =
        option.annotation.empty() ? "" : statedValue(context.gang, annotation(option.annotation));
    if (text.empty()) continue;
    context.options[option.name] = typedValue(option, text);
    try {
      plugin.checkOptions(context.options);
    } catch (const Refusal& refusal) {
      throw Refusal(option.annotation + ": " + refusal.what());
    }
  }
}

}  // namespace gangline::sdk::detail
