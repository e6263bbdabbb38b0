#pragma once

#include <string>

#include "manifest/field_mask.hpp"

namespace gangline {

/// The field selector for pods that have not ended.
inline constexpr const char* unfinishedPods = "status.phase!=Succeeded,status.phase!=Failed";

/// Leaves out what is often the larger part of an object.
inline FieldMask maskOfManagedFields() { return FieldMask().without({"metadata", "managedFields"}); }

/// Which objects of one kind to list or watch.
struct ListOptions {
  std::string apiGroup;
  std::string kind;
  std::string namespaceName = {};  ///< Empty for all namespaces.
  std::string labels = {};         ///< A label selector.
  std::string fields = {};         ///< A field selector. Only the API server applies it.
  /// A Store that has an index returns the objects with this index key, and does not apply `labels`.
  std::string indexKey = {};
  bool isOptional = false;  ///< If RBAC forbids the list, the user is not warned.
  int limit = 0;            ///< If set, the API server is asked for no more than one page of this size.
  /// The next page is fetched while this one is read, which is faster and holds two pages at once.
  bool prefetches = true;
  /// If set, the caller reads only these fields, so a list may leave out the rest. It must outlive the list.
  const FieldMask* mask = nullptr;
};

}  // namespace gangline
