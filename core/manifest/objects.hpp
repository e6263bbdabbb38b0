#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "manifest/field.hpp"

namespace gangline {

/// A document's Kubernetes objects, in parts that can be read on several threads. A List has a part for each
/// item, and any other document has one.
class DocumentObjects {
 public:
  explicit DocumentObjects(Document document);

  [[nodiscard]] std::size_t parts() const { return list_ ? items_.size() + itemNodes_.size() : 1; }
  /// The part's objects: none, one, or those of a List within the List. Each part can be taken once.
  std::vector<Parsed> take(std::size_t part);

  /// If the document is a List, the List without its items.
  [[nodiscard]] const std::optional<Json>& list() const { return list_; }
  /// Null for JSON.
  [[nodiscard]] const std::shared_ptr<const YamlTree>& tree() const { return tree_; }

 private:
  Json readYamlRoot();

  Document document_;
  std::shared_ptr<const YamlTree> tree_;
  Json root_;
  std::optional<Json> list_;
  Json::array_t items_;
  std::vector<std::uint32_t> itemNodes_;  // In place of `items_`, whose values would take far more memory.
};

/// The Kubernetes objects in a document: none, itself, or a List's items.
std::vector<Parsed> readObjects(const Document& document);

/// Whether a pod or a pod template stands anywhere in `value`.
bool holdsPods(const Json& value);

}  // namespace gangline
