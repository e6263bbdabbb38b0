#include "status/fact_cache.hpp"

#include "gangline/names.hpp"
#include "reconcile/marks.hpp"
#include "status/trimming.hpp"

namespace gangline {

FactCache::FactCache(const Reader& reader, std::string scope, const std::vector<Parsed>& offered)
    : reader_(reader), scope_(std::move(scope)) {
  for (const auto& object : offered) offered_[ObjectId::of(object.value)] = object.value;
}

Informant FactCache::informant(std::set<std::string>& unseen) {
  const auto find = [this, &unseen](const ObjectId& id) {
    Fact fact = answer({id.apiGroup, id.kind, scope_}, {id.namespaceName, "/" + id.name},
                       [&](const Reader& reader, bool /*isIndexed*/) {
                         Fact found = reader.get(id);
                         return Fact{found.state, trimmed(std::move(found.object))};
                       });
    if (fact.state != Fact::State::found && offered_.contains(id))
      fact = {Fact::State::found, offered_.at(id)};
    if (fact.state == Fact::State::unknown) unseen.insert(id.kind);
    return fact;
  };
  const auto search = [this, &unseen](const Search& wanted) {
    Fact found{Fact::State::found, Json::array()};
    if (!wanted.label.empty() && !(isMetadataKey(wanted.label) && isLabelValue(wanted.value))) return found;
    Fact fact =
        answer(wanted, {wanted.namespaceName, wanted.value}, [&](const Reader& reader, bool isIndexed) {
          const std::string labels = wanted.label.empty() ? "" : wanted.label + "=" + wanted.value;
          const ListOptions options{
              wanted.apiGroup, wanted.kind, wanted.namespaceName,
              labels,          "",          isIndexed && !wanted.namespaceName.empty() ? labels : ""};
          const auto keep = [&](Json object) { found.object.push_back(trimmed(std::move(object))); };
          return reader.canList(options, keep) ? found : Fact();
        });
    if (fact.state == Fact::State::unknown) unseen.insert(wanted.kind);
    return fact;
  };
  return {.find = find, .search = search};
}

Fact FactCache::answer(const Search& sort, const Store::Name& question,
                       const std::function<Fact(const Reader&, bool isIndexed)>& ask) {
  constexpr std::size_t mostSingleQuestions = 8;
  Batch& batch = batches_[{sort.apiGroup, sort.kind, sort.label}];
  if (const auto known = batch.facts.find(question); known != batch.facts.end()) return known->second;
  // A list of one namespace cannot answer a question about all of them.
  const bool isInScope = scope_.empty() || question.first == scope_;
  // It is tried only once, since a list that was denied would be denied again.
  if (batch.facts.size() == mostSingleQuestions) {
    const ListOptions all{.apiGroup = sort.apiGroup,
                          .kind = sort.kind,
                          .namespaceName = scope_,
                          .labels = sort.label,
                          .isOptional = true};
    const auto byLabel = [label = sort.label](const Json& object) {
      return std::vector{label + "=" + labelOf(object, label)};
    };
    if (batch.all.emplace(byLabel).load(reader_, all, trimmed) != Visibility::visible) batch.all.reset();
  }
  return batch.facts[question] = batch.all && isInScope ? ask(*batch.all, true) : ask(reader_, false);
}

}  // namespace gangline
