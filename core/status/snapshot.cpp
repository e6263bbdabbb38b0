#include "status/snapshot.hpp"

#include <array>
#include <cerrno>
#include <fstream>
#include <iostream>
#include <system_error>

#include <fmt/core.h>

#include "manifest/json_reader.hpp"
#include "manifest/label_selector.hpp"
#include "manifest/objects.hpp"
#include "manifest/text.hpp"
#include "manifest/tree.hpp"
#include "manifest/tree_builder.hpp"

namespace gangline {
namespace {

constexpr const char* howToSave = "save it with `kubectl get nodes,pods -A -o json`";

std::string restOf(std::istream& stream, const std::string& name) {
  std::string text;
  std::array<char, 1U << 16U> buffer{};
  while (stream.read(buffer.data(), buffer.size()).gcount() > 0) {
    text.append(buffer.data(), static_cast<std::size_t>(stream.gcount()));
    if (text.size() <= limits::inputBytes) continue;
    throw Error({fmt::format("only JSON may be larger than {} MiB; {}", limits::inputBytes / limits::mebibyte,
                             howToSave),
                 name});
  }
  return text;
}

}  // namespace

Snapshot::Snapshot(const std::vector<std::string>& paths) {
  for (const auto& path : paths) {
    if (path == "-") {
      read(std::cin, "<stdin>");
      continue;
    }
    std::ifstream file(path, std::ios::binary);
    if (file.peek(); file.fail()) {
      throw Error({"cannot be read: " + std::generic_category().message(errno), path});
    }
    read(file, path);
  }
}

void Snapshot::read(std::istream& stream, const std::string& name) {
  if (stream.peek() == '{') {
    readJsonLists(stream, name);
    return;
  }
  for (const auto& document : splitDocuments({name, restOf(stream, name)})) {
    for (auto& object : readObjects(document).objects) keep(std::move(object.value), name);
  }
}

void Snapshot::readJsonLists(std::istream& stream, const std::string& name) {
  // The API server leaves the kind out of a list's items, and the list may state its own last.
  std::vector<std::string> untyped;
  std::size_t count = 0;
  const auto takeItem = [&](Json item) {
    ++count;
    if (item.is_object() && child(item, "kind") == nullptr) {
      untyped.push_back(item.dump());
    } else {
      keep(std::move(item), name);
    }
  };
  const auto takeRoot = [&](Json root) {
    const std::string kind(textAt(root, {"kind"}));
    if (!kind.ends_with("List")) {
      keep(std::move(root), name);
      return;
    }
    for (const auto& text : std::exchange(untyped, {})) {
      Json item = readJson(text);
      member(item, "apiVersion") = textAt(root, {"apiVersion"});
      member(item, "kind") = kind.substr(0, kind.rfind("List"));
      keep(std::move(item), name);
    }
  };
  try {
    streamJson(stream, takeItem, takeRoot);
  } catch (const SyntaxError& error) {
    throw Error({fmt::format("after {} items: {}; {}", count, error.what(), howToSave), name});
  }
}

void Snapshot::keep(Json object, const std::string& file) {
  const ObjectId id = ObjectId::of(object);
  if (id.kind.empty() || id.name.empty()) {
    throw Error({fmt::format("holds something that has no kind or no name; {}", howToSave), file});
  }
  // Passed over, it would leave room that is not there.
  if (id.apiGroup.empty() && id.kind != "Pod" && gangline::find(object, {"spec", "containers"}) != nullptr) {
    throw Error(
        {fmt::format("{} has containers, but its kind is {}; write Pod", id.name, inQuotes(id.kind)), file});
  }
  std::string& text = objects_[{id.apiGroup, id.kind}][{id.namespaceName, id.name}] =
      trimmed(std::move(object)).dump();
  text.shrink_to_fit();
}

bool Snapshot::list(const Selection& selection, const std::function<void(Json)>& visit) const {
  const auto kind = objects_.find({selection.apiGroup, selection.kind});
  if (kind == objects_.end()) return false;
  const LabelSelector selector(selection.labels);
  for (const auto& [names, text] : kind->second) {
    if (!selection.namespaceName.empty() && !names.first.empty() && names.first != selection.namespaceName) {
      continue;
    }
    if (Json object = readTrustedJson(text); selector.matches(object)) visit(std::move(object));
  }
  return true;
}

Fact Snapshot::find(const ObjectId& id) const {
  const auto kind = objects_.find({id.apiGroup, id.kind});
  if (kind == objects_.end()) return {};
  auto found = kind->second.find({id.namespaceName, id.name});
  if (found == kind->second.end()) found = kind->second.find({"", id.name});
  return found == kind->second.end() ? Fact{Fact::State::missing}
                                     : Fact{Fact::State::found, readTrustedJson(found->second)};
}

}  // namespace gangline
