#include "manifest/objects.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "manifest/object_id.hpp"
#include "manifest/tree.hpp"

namespace gangline {
namespace {

constexpr std::string_view listSuffix = "List";

bool isList(const Json& object) {
  const Json* items = child(object, "items");
  return textAt(object, {"kind"}).ends_with(listSuffix) && items != nullptr && items->is_array();
}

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

DocumentObjects readObjects(const Document& document) {
  DocumentObjects result;
  Parsed parsed{document.parse(), {document}};
  if (parsed.value.is_null()) return result;
  const bool list = isList(parsed.value);
  collect(parsed, result.objects);
  if (list) result.list = std::move(parsed.value);
  return result;
}

bool holdsPods(const Json& value) {
  if (!value.is_structured()) return false;
  const Json* containers = child(value, "containers");
  return (containers != nullptr && containers->is_array()) || std::ranges::any_of(value, holdsPods);
}

}  // namespace gangline
