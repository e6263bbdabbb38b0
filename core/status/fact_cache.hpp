#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "status/view.hpp"

namespace gangline {

/// Answers plugins' questions about many gangs with few requests. It asks nothing twice, and once a sort of
/// question has come often, it lists all the answers.
class FactCache {
 public:
  /// `scope` is the gangs' namespace, or empty for all. `offered` are objects that are about to be created.
  FactCache(const View& view, std::string scope, const std::vector<Parsed>& offered = {});

  /// It notes in `unseen` the kinds about which it could not answer. Neither may outlive the FactCache.
  Informant informant(std::set<std::string>& unseen);

 private:
  using Names = std::pair<std::string, std::string>;

  /// The questions that one list can answer.
  struct Batch {
    std::map<Names, Fact> facts;  ///< By namespace, and by name or label value.
    bool isComplete = false;
  };

  Fact find(const ObjectId& id);
  Fact search(const Search& search);
  [[nodiscard]] Fact listNow(const Search& search) const;
  [[nodiscard]] static bool isWorthListing(const Batch& batch);

  const View& view_;
  std::string scope_;
  std::map<ObjectId, Json> offered_;
  std::map<Names, Batch> byName_;
  std::map<std::tuple<std::string, std::string, std::string>, Batch> byLabel_;
};

}  // namespace gangline
