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

/// An ownerReference. Not as its controller: a scheduler may take what has one for part of some other
/// workload.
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
  /// The reverse of `reference`.
  static ObjectId fromReference(std::string_view reference, std::string namespaceName);

  friend auto operator<=>(const ObjectId&, const ObjectId&) = default;
};

}  // namespace gangline
