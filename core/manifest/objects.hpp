#pragma once

#include <optional>
#include <vector>

#include "manifest/field.hpp"

namespace gangline {

struct DocumentObjects {
  std::vector<Parsed> objects;
  std::optional<Json> list;  ///< If the document is a List, the List without its items.
};

/// The Kubernetes objects in a document: none, itself, or a List's items.
DocumentObjects readObjects(const Document& document);

/// Whether a pod or a pod template stands anywhere in `value`.
bool holdsPods(const Json& value);

}  // namespace gangline
