#include "kube/snapshot.hpp"

#include <cerrno>
#include <fstream>
#include <iostream>
#include <system_error>

#include <fmt/core.h>

#include "manifest/json_lists.hpp"
#include "manifest/objects.hpp"
#include "manifest/text.hpp"
#include "manifest/tree.hpp"
#include "manifest/tree_builder.hpp"

namespace gangline {
namespace {

constexpr const char* howToSave = "save it with `kubectl get nodes,pods -A -o json`";

void forEachPiece(std::istream& stream, const std::function<void(std::string_view)>& visit) {
  std::string buffer(std::size_t{1} << 18U, '\0');
  while (stream.read(buffer.data(), std::ssize(buffer)).gcount() > 0) {
    visit({buffer.data(), static_cast<std::size_t>(stream.gcount())});
  }
}

std::string restOf(std::istream& stream, const std::string& name) {
  std::string text;
  forEachPiece(stream, [&](std::string_view piece) {
    if (text.append(piece).size() <= limits::inputBytes) return;
    throw Error({fmt::format("only JSON may be larger than {} MiB; {}", limits::inputBytes / limits::mebibyte,
                             howToSave),
                 name});
  });
  return text;
}

void readJsonLists(std::istream& stream, const std::string& name, const FieldMask& podMask,
                   const std::function<void(Json)>& keep) {
  const FieldMask usual = maskOfManagedFields();
  const std::function maskOf = [&](std::string_view kind) -> const FieldMask& {
    return kind == "Pod" ? podMask : usual;
  };
  ObjectParser parser;
  // The API server leaves the kind out of a list's items, and the list may state its own last.
  std::vector<std::string> untyped;
  std::size_t count = 0;
  const auto takeItem = [&](std::string_view text) {
    Json item = parser.parse(text, maskOf);
    ++count;
    if (item.is_object() && child(item, "kind") == nullptr) {
      untyped.push_back(item.dump());
    } else {
      keep(std::move(item));
    }
  };
  const auto takeRoot = [&](std::string_view rest) {
    Json root = parser.parse(rest, maskOf);
    const std::string kind(textAt(root, {"kind"}));
    if (!kind.ends_with("List")) {
      keep(std::move(root));
      return;
    }
    for (const auto& text : std::exchange(untyped, {})) {
      Json item = parser.parse(text, maskOf(kind.substr(0, kind.rfind("List"))));
      member(item, "apiVersion") = textAt(root, {"apiVersion"});
      member(item, "kind") = kind.substr(0, kind.rfind("List"));
      keep(std::move(item));
    }
  };
  try {
    ListSplitter splitter(takeItem, takeRoot);
    forEachPiece(stream, [&](std::string_view piece) { splitter.feed(piece); });
    splitter.finish();
  } catch (const SyntaxError& error) {
    throw Error({fmt::format("after {} items: {}; {}", count, error.what(), howToSave), name});
  }
}

ObjectId checkedIdOf(const Json& object, const std::string& file) {
  ObjectId id = ObjectId::of(object);
  if (id.kind.empty() || id.name.empty()) {
    throw Error({fmt::format("holds something that has no kind or no name; {}", howToSave), file});
  }
  // If such a pod were skipped, its node would seem to have room that it does not.
  if (id.apiGroup.empty() && id.kind != "Pod" && find(object, {"spec", "containers"}) != nullptr) {
    throw Error(
        {fmt::format("{} has containers, but its kind is {}; write Pod", id.name, inQuotes(id.kind)), file});
  }
  return id;
}

}  // namespace

void readSnapshot(const std::string& path, const FieldMask& podMask, const Transform& transform,
                  CachingReader& cache) {
  std::ifstream file;
  if (path != "-") {
    file.open(path, std::ios::binary);
    if (file.peek(); file.fail()) {
      throw Error({"cannot be read: " + std::generic_category().message(errno), path});
    }
  }
  std::istream& stream = path == "-" ? std::cin : file;
  const std::string name = path == "-" ? "<stdin>" : path;
  const auto keep = [&](Json object) {
    const ObjectId id = checkedIdOf(object, name);
    cache.storeOf(id.apiGroup, id.kind).put({id.namespaceName, id.name}, transform(std::move(object)));
  };
  if (stream.peek() == '{') {
    readJsonLists(stream, name, podMask, keep);
    return;
  }
  for (const auto& document : splitDocuments({name, restOf(stream, name)})) {
    for (auto& object : readObjects(document)) keep(std::move(object.value));
  }
}

}  // namespace gangline
