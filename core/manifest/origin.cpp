#include "manifest/origin.hpp"

#include "manifest/text.hpp"
#include "manifest/yaml_reader.hpp"

namespace gangline {
namespace {

/// Messages give a value after `, not`, or in quotes.
std::string withoutValues(std::string message) {
  message.erase(std::min(message.find(", not "), message.size()));
  if (const auto first = message.find('"'); first != std::string::npos) {
    message.replace(first, message.rfind('"') - first + 1, "(not shown)");
  }
  return message;
}

/// This parses the text again, which spares every successful run the cost of keeping positions.
int linesBefore(std::string_view text, const FieldPath& path) {
  try {
    return parseYaml(text).linesBefore(path);
  } catch (const SyntaxError&) {
    return 0;  // Some JSON is not YAML.
  }
}

}  // namespace

Origin Origin::via(Detour sourceOf) const {
  Origin composed = *this;
  composed.detour =
      std::make_shared<const Detour>([outer = *this, inner = std::move(sourceOf)](const FieldPath& field) {
        return outer.locate(inner(field.after(outer.path)));
      });
  return composed;
}

Diagnostic Origin::warning(std::string message, const FieldPath& field) const {
  if (isConfidential) message = withoutValues(std::move(message));
  Diagnostic diagnostic{.message = std::move(message), .object = object, .field = locate(field).display()};
  if (document.source) {
    diagnostic.file = document.source->name;
    diagnostic.line = document.line + countLines(document.header());
  }
  return diagnostic;
}

Error Origin::error(std::string message, const FieldPath& field) const {
  Diagnostic diagnostic = warning(std::move(message), field);
  if (document.source) diagnostic.line = document.line + linesBefore(document.text, locate(field));
  return Error(std::move(diagnostic));
}

}  // namespace gangline
