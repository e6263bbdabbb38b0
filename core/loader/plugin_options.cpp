#include "loader/plugin_options.hpp"

#include <algorithm>
#include <limits>

#include "manifest/files.hpp"
#include "manifest/text.hpp"
#include "manifest/tree.hpp"
#include "manifest/yaml_scalar.hpp"

namespace gangline {
namespace {

const OptionSpec& specOf(const PluginOption& option, const std::vector<OptionSpec>& declared) {
  std::vector<std::string> names;
  for (const auto& spec : declared) {
    if (spec.name == option.name) return spec;
    names.push_back(spec.name);
  }
  option.value.root().fail("unknown key; " + suggest(option.name, names));
}

Parsed resolve(const PluginOption& option, const OptionSpec& spec) {
  Parsed result = option.value;
  const Field given = option.value.root();
  if (spec.type == "file") {
    if (given.text().empty()) return {nullptr, result.origin};
    result = readParsedFile(option.folder / given.text(), result.origin);
    if (result.value.is_null()) {
      given.fail(inQuotes(given.text()) + " is empty; fill it, or remove this option");
    }
    return result;
  }
  if (option.isText && result.value.is_string() && (spec.type == "integer" || spec.type == "boolean")) {
    result.value = typedScalar(given.text()).value_or(result.value);
  }
  const Field typed = result.root();
  if (spec.type == "integer") {
    static_cast<void>(typed.count(std::numeric_limits<int>::min(), std::numeric_limits<int>::max()));
  }
  if (spec.type == "boolean") static_cast<void>(typed.boolean());
  if (spec.type == "string") {
    static_cast<void>(spec.choices.empty() ? typed.text() : typed.choice(spec.choices));
  }
  if (spec.type == "mapping") typed.requireMapping();
  return result;
}

}  // namespace

ResolvedOptions resolveOptions(const std::vector<PluginOption>& given,
                               const std::vector<OptionSpec>& declared) {
  ResolvedOptions resolved;
  for (const auto& option : given) {
    const OptionSpec& spec = specOf(option, declared);
    Parsed parsed = resolve(option, spec);
    Json& value = member(resolved.values, option.name);
    if (spec.type == "mapping") {
      value.merge_patch(parsed.value);
    } else {
      value = std::move(parsed.value);
    }
    if (value.is_null()) erase(resolved.values, std::string_view(option.name));
    resolved.origins.insert_or_assign(option.name, std::move(parsed.origin));
  }
  return resolved;
}

}  // namespace gangline
