#include "manifest/objects.hpp"

#include <algorithm>
#include <iterator>

#include <fmt/core.h>

#include "manifest/object_id.hpp"
#include "manifest/tree.hpp"
#include "manifest/yaml_reader.hpp"

namespace gangline {
namespace {

constexpr std::string_view listSuffix = "List";

/// The API server leaves the type out of the items of a JobList and its like.
void giveType(Json& item, const Json& list) {
  const std::string_view kind = textAt(list, {"kind"});
  if (!item.is_object() || kind == listSuffix || child(item, "kind") != nullptr ||
      child(item, "apiVersion") != nullptr) {
    return;
  }
  Json typed = {{"apiVersion", list["apiVersion"]},
                {"kind", kind.substr(0, kind.size() - listSuffix.size())}};
  typed.update(item);
  item = std::move(typed);
}

/// Moves the objects out of `parsed`, which leaves a List empty.
void collect(Parsed& parsed, std::vector<Parsed>& objects) {
  const Field root = parsed.root();
  if (!parsed.value.is_object()) {
    root.fail("not a Kubernetes object; a manifest is a mapping with `apiVersion` and `kind`");
  }
  const std::string kind = root["kind"].requiredText();
  static_cast<void>(root["apiVersion"].requiredText());

  if (!isList(parsed.value)) {
    const std::string name = nameOrStemOf(parsed.value);
    parsed.origin.object = name.empty() ? kind : fmt::format("{}/{}", kind, name.substr(0, 253));
    objects.push_back(std::move(parsed));
    return;
  }
  Json items = std::exchange(parsed.value["items"], Json::array());
  for (std::size_t i = 0; i < items.size(); ++i) {
    Parsed item{std::move(items[i]), parsed.origin.at({"items", std::to_string(i)})};
    giveType(item.value, parsed.value);
    collect(item, objects);
  }
}

}  // namespace

bool isList(const Json& object) {
  const Json* items = child(object, "items");
  return textAt(object, {"kind"}).ends_with(listSuffix) && items != nullptr && items->is_array();
}

DocumentObjects::DocumentObjects(Document document) : document_(std::move(document)) {
  root_ = document_.isJson ? document_.parse() : readYamlRoot();
  if (!isList(root_)) return;
  items_ = std::exchange(root_["items"].get_ref<Json::array_t&>(), {});
  const Origin origin{document_};
  static_cast<void>(Field(root_, origin)["apiVersion"].requiredText());
  list_ = std::move(root_);
}

DocumentObjects::DocumentObjects(Document document, const ListText& cut)
    : document_(std::move(document)), cut_(&cut), list_(cut.rest) {
  document_.checkText();
  const Origin origin{document_};
  static_cast<void>(Field(cut.rest, origin)["apiVersion"].requiredText());
}

std::size_t DocumentObjects::parts() const {
  if (cut_ != nullptr) return cut_->items.size();
  return list_ ? items_.size() + itemNodes_.size() : 1;
}

Json DocumentObjects::readYamlRoot() {
  document_.checkText();
  Json root;
  document_.reportingLines([&] {
    tree_ = std::make_shared<const YamlTree>(parseYaml(document_.text));
    const auto items = tree_->empty() ? std::nullopt : tree_->memberOf(0, "items");
    root = tree_->valueOf(0, items);
    if (!items) return;
    if (isList(root) && (*tree_)[*items].kind == YamlNode::Kind::sequence) {
      itemNodes_ = tree_->childrenOf(*items);
    } else {
      root = tree_->valueOf();
    }
  });
  return root;
}

DocumentObjects::Part DocumentObjects::take(std::size_t part) {
  Part taken;
  Parsed parsed{nullptr, {document_}};
  if (cut_ != nullptr) {
    taken.tree = std::make_shared<const YamlTree>(cut_->parseItem(part));
    parsed.value = taken.tree->valueOf(1);
  } else if (list_) {
    document_.reportingLines(
        [&] { parsed.value = items_.empty() ? tree_->valueOf(itemNodes_[part]) : std::move(items_[part]); });
  } else {
    taken.tree = tree_;
    parsed.value = std::move(root_);
  }
  if (list_) {
    parsed.origin.path = {"items", std::to_string(part)};
    giveType(parsed.value, *list_);
  }
  if (list_ || !parsed.value.is_null()) collect(parsed, taken.objects);
  return taken;
}

std::vector<Parsed> readObjects(const Document& document) {
  DocumentObjects contents(document);
  std::vector<Parsed> objects;
  for (std::size_t part = 0; part < contents.parts(); ++part) {
    std::ranges::move(contents.take(part).objects, std::back_inserter(objects));
  }
  return objects;
}

bool holdsPods(const Json& value) {
  if (!value.is_structured()) return false;
  const Json* containers = child(value, "containers");
  return (containers != nullptr && containers->is_array()) || std::ranges::any_of(value, holdsPods);
}

}  // namespace gangline
