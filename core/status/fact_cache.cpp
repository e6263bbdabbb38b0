#include "status/fact_cache.hpp"

#include "gangline/names.hpp"
#include "reconcile/marks.hpp"
#include "status/trimming.hpp"

namespace gangline {

FactCache::FactCache(const Reader& reader, std::string scope, const std::vector<Parsed>& offered)
    : reader_(reader), scope_(std::move(scope)) {
  for (const auto& object : offered) offered_[ObjectId::of(object.value)] = object.value;
}

Informant FactCache::informant(std::set<std::string>* unseen) {
  const auto noted = [unseen](const std::string& kind, Fact fact) {
    if (unseen != nullptr && fact.state == Fact::State::unknown) unseen->insert(kind);
    return fact;
  };
  return {.find = [this, noted](const ObjectId& id) { return noted(id.kind, get(id)); },
          .search = [this, noted](const Search& search) { return noted(search.kind, list(search)); }};
}

Fact FactCache::get(const ObjectId& id) {
  // No label value has a slash, so a name is never taken for one.
  Fact fact = answer({id.apiGroup, id.kind, id.namespaceName, "", "/" + id.name}, [&](const Reader& reader) {
    Fact found = reader.get(id);
    return Fact{found.state, trimmed(std::move(found.object))};
  });
  if (fact.state != Fact::State::found && offered_.contains(id)) return {Fact::State::found, offered_.at(id)};
  return fact;
}

Fact FactCache::list(const Search& search) {
  Fact found{Fact::State::found, Json::array()};
  if (!search.label.empty() && !(isMetadataKey(search.label) && isLabelValue(search.value))) return found;
  return answer(search, [&](const Reader& reader) {
    ListOptions options{search.apiGroup, search.kind, search.namespaceName};
    if (!search.label.empty()) options.labels = search.label + "=" + search.value;
    // Only a batch is indexed by label, and only within a namespace.
    if (&reader != &reader_ && !search.namespaceName.empty()) options.indexKey = options.labels;
    const auto keep = [&](Json object) { found.object.push_back(trimmed(std::move(object))); };
    return reader.canList(options, keep) ? found : Fact();
  });
}

Fact FactCache::answer(const Search& question, const std::function<Fact(const Reader&)>& ask) {
  constexpr std::size_t mostSingleQuestions = 8;
  Batch& batch = batches_[{question.apiGroup, question.kind, question.label}];
  const Store::Name name(question.namespaceName, question.value);
  if (batch.facts.contains(name)) return batch.facts.at(name);
  // The list is tried only once, since one that was denied would be denied again.
  if (!batch.all && batch.facts.size() == mostSingleQuestions) {
    const auto byLabel = [label = question.label](const Json& object) {
      return std::vector{label + "=" + labelOf(object, label)};
    };
    auto all = std::make_unique<CachingReader>(byLabel);
    const ListOptions options{.apiGroup = question.apiGroup,
                              .kind = question.kind,
                              .namespaceName = scope_,
                              .labels = question.label,
                              .isOptional = true};
    if (all->load(reader_, options, trimmed) == Visibility::visible) batch.all = std::move(all);
  }
  // A list of one namespace cannot answer a question about all of them.
  if (batch.all && (scope_.empty() || question.namespaceName == scope_)) return ask(*batch.all);
  return batch.facts[name] = ask(reader_);
}

}  // namespace gangline
