#pragma once

#include "kube/reader.hpp"
#include "loader/inquiry.hpp"

namespace gangline {

/// Answers the plugins' questions about many gangs with few requests. It asks nothing twice, and after 8
/// questions of one sort it lists all the answers.
class FactCache {
 public:
  /// `scope` is the gangs' namespace, or empty for all. `offered` are objects that are about to be created.
  FactCache(const Reader& reader, std::string scope, const std::vector<Parsed>& offered = {});

  /// The informant notes in `unseen` the kinds that it could not read. It must outlive neither `unseen` nor
  /// the cache.
  Informant informant(std::set<std::string>& unseen);

 private:
  /// The questions that one list could answer: about one kind, by name or by the value of one label.
  struct Batch {
    std::map<Store::Name, Fact> facts;
    std::optional<CachingReader> all;
  };

  Fact answer(const Search& sort, const Store::Name& question,
              const std::function<Fact(const Reader&, bool isIndexed)>& ask);

  const Reader& reader_;
  std::string scope_;
  std::map<ObjectId, Json> offered_;
  std::map<std::tuple<std::string, std::string, std::string>, Batch> batches_;
};

}  // namespace gangline
