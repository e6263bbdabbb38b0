#include "kube/store.hpp"

#include "manifest/json_lists.hpp"
#include "manifest/json_reader.hpp"
#include "manifest/label_selector.hpp"
#include "manifest/tree.hpp"

namespace gangline {

Store::Name Store::nameOf(const Json& object) {
  return Name(textAt(object, {"metadata", "namespace"}), textAt(object, {"metadata", "name"}));
}

Json Store::put(const Name& name, const Json& object) {
  const auto keysOf = [&](const Json& one) {
    return index_ && !one.is_null() ? index_(one) : std::vector<std::string>();
  };
  const std::vector<std::string> keys = keysOf(object);
  Text text =
      object.is_null() ? nullptr : std::make_shared<Compressor::Block>(compressor_.compress(object.dump()));

  const std::scoped_lock lock(mutex_);
  Text& stored = objects_[name];
  Json before = stored ? readTrustedJson(compressor_.decompress(*stored)) : Json();
  for (auto& key : keysOf(before)) {
    const auto entry = indexed_.try_emplace({name.first, std::move(key)}).first;
    entry->second.erase(&stored);
    if (entry->second.empty()) indexed_.erase(entry);
  }
  for (const auto& key : keys) indexed_[{name.first, key}].insert(&stored);
  stored = std::move(text);
  if (object.is_null()) objects_.erase(name);
  return before;
}

Fact Store::get(const Name& name) const {
  const std::scoped_lock lock(mutex_);
  auto found = objects_.find(name);
  if (found == objects_.end()) found = objects_.find({"", name.second});
  if (found == objects_.end()) return {Fact::State::missing};
  return {Fact::State::found, readTrustedJson(compressor_.decompress(*found->second))};
}

std::vector<Store::Text> Store::select(const ListOptions& options) const {
  const std::scoped_lock lock(mutex_);
  std::vector<Text> texts;
  if (!index_ || options.indexKey.empty()) {
    for (const auto& [name, text] : objects_) {
      const std::string& scope = options.namespaceName;
      if (scope.empty() || name.first.empty() || name.first == scope) texts.push_back(text);
    }
  } else if (const auto found = indexed_.find({options.namespaceName, options.indexKey});
             found != indexed_.end()) {
    for (const Text* text : found->second) texts.push_back(*text);
  }
  return texts;
}

void Store::list(const ListOptions& options, const std::function<void(Json)>& visit) const {
  const LabelSelector selector(index_ && !options.indexKey.empty() ? "" : options.labels);
  const FieldMask whole;
  ObjectParser parser;
  for (const Text& text : select(options)) {
    if (Json object = parser.parse(compressor_.decompress(*text), whole); selector.matches(object))
      visit(std::move(object));
  }
}

std::set<Store::Name> Store::names() const {
  const std::scoped_lock lock(mutex_);
  std::set<Name> names;
  for (const auto& [name, text] : objects_) names.insert(names.end(), name);
  return names;
}

std::size_t Store::size() const {
  const std::scoped_lock lock(mutex_);
  return objects_.size();
}

}  // namespace gangline
