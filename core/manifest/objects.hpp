#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "manifest/field.hpp"
#include "manifest/list_text.hpp"

namespace gangline {

/// A document's Kubernetes objects, in parts that can be read on several threads. A List has a part for each
/// item, and any other document has one.
class DocumentObjects {
 public:
  struct Part {
    std::vector<Parsed> objects;  ///< None, one, or those of a List within the List.
    /// The tree of the part's own text. Null for JSON, and for an item of a List that is not cut.
    std::shared_ptr<const YamlTree> tree;
  };

  explicit DocumentObjects(Document document);
  /// For a List that is cut. `take` then throws SyntaxError if it has to be read as a whole after all.
  DocumentObjects(Document document, const ListText& cut);

  [[nodiscard]] std::size_t parts() const;
  /// Each part can be taken once.
  Part take(std::size_t part);

  /// If the document is a List, the List without its items.
  [[nodiscard]] const std::optional<Json>& list() const { return list_; }
  /// Null for JSON.
  [[nodiscard]] const std::shared_ptr<const YamlTree>& tree() const { return tree_; }

 private:
  Json readYamlRoot();

  Document document_;
  std::shared_ptr<const YamlTree> tree_;
  const ListText* cut_ = nullptr;
  Json root_;
  std::optional<Json> list_;
  Json::array_t items_;
  std::vector<std::uint32_t> itemNodes_;  // In place of `items_`, whose values would take far more memory.
};

bool isList(const Json& object);

/// The Kubernetes objects in a document: none, itself, or a List's items.
std::vector<Parsed> readObjects(const Document& document);

/// Whether a pod or a pod template stands anywhere in `value`.
bool holdsPods(const Json& value);

}  // namespace gangline
