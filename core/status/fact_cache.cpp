#include "status/fact_cache.hpp"

#include "gangline/names.hpp"
#include "manifest/tree.hpp"

namespace gangline {

FactCache::FactCache(const View& view, std::string scope, const std::vector<Parsed>& offered)
    : view_(view), scope_(std::move(scope)) {
  for (const auto& object : offered) offered_[ObjectId::of(object.value)] = object.value;
}

Informant FactCache::informant(std::set<std::string>& unseen) {
  const auto noting = [&unseen](const std::string& kind, Fact fact) {
    if (fact.state == Fact::State::unknown) unseen.insert(kind);
    return fact;
  };
  return {.find = [=, this](const ObjectId& id) { return noting(id.kind, find(id)); },
          .search = [=, this](const Search& wanted) { return noting(wanted.kind, search(wanted)); }};
}

/// Only once, since a list that was denied would be denied again.
bool FactCache::isWorthListing(const Batch& batch) {
  constexpr std::size_t mostSingleQuestions = 8;
  return !batch.isComplete && batch.facts.size() == mostSingleQuestions;
}

Fact FactCache::find(const ObjectId& id) {
  Batch& batch = byName_[{id.apiGroup, id.kind}];
  const Names names(id.namespaceName, id.name);
  if (!batch.facts.contains(names) && isWorthListing(batch)) {
    batch.isComplete = view_.list({id.apiGroup, id.kind, scope_, "", "", true}, [&](Json object) {
      const ObjectId found = ObjectId::of(object);
      batch.facts[{found.namespaceName, found.name}] = {Fact::State::found, trimmed(std::move(object))};
    });
  }
  auto known = batch.facts.find(names);
  if (known == batch.facts.end()) known = batch.facts.find({"", id.name});
  if (known == batch.facts.end()) {
    Fact fact = batch.isComplete ? Fact{Fact::State::missing} : view_.find(id);
    fact.object = trimmed(std::move(fact.object));
    known = batch.facts.emplace(names, std::move(fact)).first;
  }
  const auto offer = offered_.find(id);
  const bool isOffered = known->second.state != Fact::State::found && offer != offered_.end();
  return isOffered ? Fact{Fact::State::found, offer->second} : known->second;
}

Fact FactCache::listNow(const Search& search) const {
  const bool isValid = search.label.empty() || (isMetadataKey(search.label) && isLabelValue(search.value));
  const std::string labels = search.label.empty() ? "" : search.label + "=" + search.value;
  Json found = Json::array();
  const auto keep = [&](Json object) { found.push_back(trimmed(std::move(object))); };
  if (isValid && !view_.list({search.apiGroup, search.kind, search.namespaceName, labels}, keep)) return {};
  return {Fact::State::found, std::move(found)};
}

Fact FactCache::search(const Search& search) {
  const bool canBatch = !search.namespaceName.empty() && isMetadataKey(search.label);
  Batch& batch = byLabel_[{search.apiGroup, search.kind, search.label}];
  const Names names(search.namespaceName, search.value);
  if (canBatch && !batch.facts.contains(names) && isWorthListing(batch)) {
    Batch all;
    all.isComplete =
        view_.list({search.apiGroup, search.kind, scope_, search.label, "", true}, [&](Json object) {
          Fact& fact = all.facts[{ObjectId::of(object).namespaceName,
                                  std::string(textAt(object, FieldPath::label(search.label)))}];
          fact.state = Fact::State::found;
          fact.object.push_back(trimmed(std::move(object)));
        });
    if (all.isComplete) batch = std::move(all);
  }
  if (const auto known = batch.facts.find(names); known != batch.facts.end()) return known->second;
  if (canBatch && batch.isComplete) return {Fact::State::found, Json::array()};
  return batch.facts[names] = listNow(search);
}

}  // namespace gangline
