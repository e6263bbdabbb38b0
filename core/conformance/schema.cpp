#include "conformance/schema.hpp"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "manifest/objects.hpp"
#include "manifest/text.hpp"
#include "manifest/tree.hpp"

namespace gangline::conformance {
namespace {

using Faults = std::set<std::string>;

bool hasType(const Json& value, std::string_view type) {
  if (type == "integer") return value.is_number_integer();
  return type.empty() || type == value.type_name();
}

void validate(const Json& value, const Json& schema, const FieldPath& path, Faults& faults);

void validateMembers(const Json& value, const Json& schema, const FieldPath& path, Faults& faults) {
  std::vector<std::string> known;
  for (const auto& [name, property] : membersAt(schema, {"properties"})) known.push_back(name);
  const Json* others = child(schema, "additionalProperties");
  for (const auto& [name, field] : membersAt(value, {})) {
    if (path.empty() && (name == "apiVersion" || name == "kind" || name == "metadata")) continue;
    const Json* property = find(schema, {"properties", name});
    if (property != nullptr || others != nullptr) {
      validate(field, property != nullptr ? *property : *others, path / name, faults);
    } else if (!schema.contains("x-kubernetes-preserve-unknown-fields")) {
      faults.insert(fmt::format("expected only the CRD's fields, but found {}; {}", (path / name).display(),
                                suggest(name, known)));
    }
  }
  for (const Json& required : listAt(schema, {"required"})) {
    const std::string name = plainText(required);
    if (child(value, name) != nullptr || find(schema, {"properties", name, "default"}) != nullptr) continue;
    faults.insert(
        fmt::format("expected {}, which the CRD requires, but found none", (path / name).display()));
  }
}

void validate(const Json& value, const Json& schema, const FieldPath& path, Faults& faults) {
  if (value.is_null() || !schema.is_object()) return;
  const std::string_view type = textAt(schema, {"type"});
  const Json& choices = listAt(schema, {"enum"});
  if (!hasType(value, type) || (!choices.empty() && std::ranges::count(choices, value) == 0)) {
    faults.insert(fmt::format("expected {} in {}, but found {}",
                              choices.empty() ? fmt::format("the type {}", type) : "one of " + choices.dump(),
                              path.display(), value.dump()));
  } else if (value.is_object()) {
    validateMembers(value, schema, path, faults);
  } else if (const Json* items = child(schema, "items"); items != nullptr && value.is_array()) {
    for (const auto& item : value.items()) validate(item.value(), *items, path / item.key(), faults);
  }
}

/// False if the definition is of another kind.
bool validateObject(const Json& object, const Json& definition, Faults& faults) {
  const ObjectId id = ObjectId::of(object);
  if (textAt(definition, {"spec", "group"}) != id.apiGroup ||
      textAt(definition, {"spec", "names", "kind"}) != id.kind)
    return false;
  const std::string_view version = textAt(object, {"apiVersion"}).substr(id.apiGroup.size() + 1);
  const Json* served = find(definition, {"spec", "versions", FieldPath::where("name", version)});
  if (served == nullptr) {
    faults.insert(fmt::format("expected a version that the CRD has, but found {}", version));
  } else if (const Json* schema = find(*served, {"schema", "openAPIV3Schema"})) {
    validate(object, *schema, {}, faults);
  }
  return true;
}

}  // namespace

std::vector<Json> definitionsIn(const std::vector<Source>& inputs) {
  std::vector<Json> definitions;
  for (const Source& source : inputs) {
    for (const auto& document : splitDocuments(source)) {
      for (auto& object : readObjects(document)) {
        if (textAt(object.value, {"kind"}) == "CustomResourceDefinition")
          definitions.push_back(std::move(object.value));
      }
    }
  }
  return definitions;
}

Findings checkSchemas(const TestBed& bed, const std::vector<Json>& definitions) {
  Faults faults;
  std::set<std::string> added;
  bool isAnyDefined = false;
  for (const Sample& sample : bed.samples()) {
    for (const Json& object : sample.addedObjects()) {
      added.insert(fmt::format("{} of {}", textAt(object, {"kind"}), textAt(object, {"apiVersion"})));
      for (const Json& definition : definitions)
        isAnyDefined = validateObject(object, definition, faults) || isAnyDefined;
    }
  }
  if (!isAnyDefined && !added.empty()) {
    faults.insert("expected an object of a given CRD, but found only " + join({added.begin(), added.end()}));
  }
  return {faults.begin(), faults.end()};
}

}  // namespace gangline::conformance
