#include "manifest/object_id.hpp"

#include <algorithm>

#include "manifest/text.hpp"
#include "manifest/tree.hpp"

namespace gangline {

std::string_view apiGroupOf(std::string_view apiVersion) {
  const auto slash = apiVersion.find('/');
  return slash == npos ? "" : apiVersion.substr(0, slash);
}

std::string_view uidOf(const Json& object) { return textAt(object, {"metadata", "uid"}); }

const Json* controllerOf(const Json& object) {
  const Json& owners = listAt(object, {"metadata", "ownerReferences"});
  const auto found = std::ranges::find_if(owners, [](const Json& owner) {
    const Json* flag = child(owner, "controller");
    return flag != nullptr && *flag == true;
  });
  return found == owners.end() ? nullptr : &*found;
}

Json referenceTo(const Json& owner) {
  return {{"apiVersion", textAt(owner, {"apiVersion"})},
          {"kind", textAt(owner, {"kind"})},
          {"name", textAt(owner, {"metadata", "name"})},
          {"uid", uidOf(owner)}};
}

ObjectId ObjectId::of(const Json& object) {
  return {std::string(apiGroupOf(textAt(object, {"apiVersion"}))), std::string(textAt(object, {"kind"})),
          std::string(textAt(object, {"metadata", "namespace"})),
          std::string(textAt(object, {"metadata", "name"}))};
}

std::string ObjectId::reference() const {
  return kind + (apiGroup.empty() ? "" : ".") + apiGroup + "/" + name;
}

ObjectId ObjectId::fromReference(std::string_view reference, std::string namespaceName) {
  const auto slash = reference.find('/');
  const std::string_view type = slash == npos ? "" : reference.substr(0, slash);
  const auto dot = type.find('.');
  return {std::string(dot == npos ? "" : type.substr(dot + 1)), std::string(type.substr(0, dot)),
          std::move(namespaceName), std::string(reference.substr(slash + 1))};
}

std::string nameOrStemOf(const Json& object) {
  const std::string_view name = textAt(object, {"metadata", "name"});
  return std::string(name.empty() ? textAt(object, {"metadata", "generateName"}) : name);
}

ObjectId ownerIdOf(const Json& reference, std::string namespaceName) {
  return {std::string(apiGroupOf(textAt(reference, {"apiVersion"}))),
          std::string(textAt(reference, {"kind"})), std::move(namespaceName),
          std::string(textAt(reference, {"name"}))};
}

}  // namespace gangline
