#pragma once

#include "kube/reader.hpp"
#include "loader/inquiry.hpp"

namespace gangline {

/// Answers the plugins' questions about many gangs with few requests. It sends no request twice, and after 8
/// questions about one kind it lists that kind.
class FactCache {
 public:
  /// `scope` is the gangs' namespace, or empty for all. `offered` are objects that are about to be created.
  FactCache(const Reader& reader, std::string scope, const std::vector<Parsed>& offered = {});

  /// The informant adds to `unseen` the kinds that it could not read. It must outlive neither `unseen` nor
  /// the cache.
  Informant informant(std::set<std::string>* unseen = nullptr);

 private:
  /// The questions that one list could answer: about one kind, by name or by the value of one label.
  struct Batch {
    std::map<Store::Name, Fact> facts;  ///< The answers that took a request each.
    std::unique_ptr<CachingReader> all;
  };

  Fact get(const ObjectId& id);
  Fact list(const Search& search);
  /// Calls `ask` with the batch's list if that can answer the question, and otherwise with `reader_`.
  Fact answer(const Search& question, const std::function<Fact(const Reader&)>& ask);

  const Reader& reader_;
  std::string scope_;
  std::map<ObjectId, Json> offered_;
  std::map<std::tuple<std::string, std::string, std::string>, Batch> batches_;
};

}  // namespace gangline
