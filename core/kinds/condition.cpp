#include "kinds/condition.hpp"

#include <algorithm>

#include "manifest/tree.hpp"

namespace gangline {

Field Scope::at(const FieldPath& path) const {
  FieldPath resolved;
  for (const std::string& segment : path.segments()) {
    resolved = resolved / (segment == "$key" && !entry.path().empty() ? entry.key() : segment);
  }
  const FieldPath start = {"$"};
  return resolved.startsWith(start) ? root.at(resolved.after(start)) : entry.at(resolved);
}

bool Condition::Test::isPassedBy(const Json* value) const {
  if (value == nullptr) return false;
  return values.empty() ? !isBlank(*value) && *value != false
                        : std::ranges::count(values, plainText(*value)) > 0;
}

std::optional<Field> Condition::evidenceIn(const Scope& scope) const {
  for (const Test& test : tests) {
    Field field = scope.at(test.path);
    if (!test.otherValues.empty()) {
      std::vector<std::string> choices = test.otherValues;
      choices.insert(choices.end(), test.values.begin(), test.values.end());
      static_cast<void>(field.choice(choices));
    }
    if (test.isPassedBy(field ? &field.json() : nullptr)) return field;
  }
  return std::nullopt;
}

}  // namespace gangline
