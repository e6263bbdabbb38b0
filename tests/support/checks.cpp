#include "support/checks.hpp"

#include "manifest/files.hpp"
#include "manifest/objects.hpp"
#include "manifest/tree.hpp"
#include "system/clock.hpp"

namespace gangline::test {

Json yaml(const std::string& text) { return parseSingle({"test.yaml", text}).value; }

std::vector<Json> documentsOf(const std::string& text) {
  std::vector<Json> values;
  for (const auto& document : splitDocuments({"test.yaml", text})) {
    if (Json value = document.parse(); !value.is_null()) values.push_back(std::move(value));
  }
  return values;
}

std::vector<Json> objectsOf(const std::string& text) {
  std::vector<Json> objects;
  for (const auto& document : splitDocuments({"in", text})) {
    for (auto& object : readObjects(document)) objects.push_back(std::move(object.value));
  }
  return objects;
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.rfind(from), from.size(), to);
}

std::string at(const Json& root, std::string_view pointer) {
  const Json* value = find(root, FieldPath::fromPointer(pointer).value_or(FieldPath()));
  return value != nullptr ? plainText(*value) : "(absent)";
}

std::string canonical(const Json& value) { return canonicalText(value); }

std::string errorOf(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "(no error)";
}

bool eventually(const std::function<bool()>& holds) {
  const Deadline deadline = deadlineIn(std::chrono::minutes(1));
  while (!holds()) {
    if (timeUntil(deadline) == Duration()) return false;
    pause(Duration(100), {});
  }
  return true;
}

}  // namespace gangline::test
