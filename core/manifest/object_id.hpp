#pragma once

#include <compare>
#include <string>
#include <string_view>

#include "gangline/json.hpp"

namespace gangline {

/// `batch` for `batch/v1`; empty for `v1`.
std::string_view apiGroupOf(std::string_view apiVersion);

std::string_view uidOf(const Json& object);

/// Its name, or else its `generateName`.
std::string nameOrStemOf(const Json& object);

/// The ownerReference of the object's controller; nullptr if it has none.
const Json* controllerOf(const Json& object);
inline bool hasController(const Json& object) { return controllerOf(object) != nullptr; }

/// An ownerReference to `owner`. It does not make the owner a controller, because a scheduler may take an
/// object that has a controller for part of another workload.
Json referenceTo(const Json& owner);

struct ObjectId {
  std::string apiGroup;
  std::string kind;
  std::string namespaceName;
  std::string name;

  static ObjectId of(const Json& object);

  /// As kubectl takes it: `Job.batch/train`.
  [[nodiscard]] std::string reference() const;
  /// As messages have it: `Job/train`.
  [[nodiscard]] std::string display() const { return kind + "/" + name; }
  /// Stands for all objects of the kind in the namespace.
  [[nodiscard]] ObjectId withoutName() const { return {apiGroup, kind, namespaceName, ""}; }
  /// Stands for the kind. Its name alone does not, since two API groups have a Job.
  [[nodiscard]] ObjectId groupKind() const { return {apiGroup, kind, "", ""}; }
  /// The reverse of `reference`.
  static ObjectId fromReference(std::string_view reference, std::string namespaceName);

  friend auto operator<=>(const ObjectId&, const ObjectId&) = default;
};

/// What an ownerReference names, for an object in that namespace.
ObjectId ownerIdOf(const Json& reference, std::string namespaceName);

}  // namespace gangline
