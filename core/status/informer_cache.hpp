#pragma once

#include <array>
#include <condition_variable>
#include <map>
#include <mutex>
#include <vector>

#include "kube/informer.hpp"
#include "kube/reader.hpp"

namespace gangline {

/// A Reader that starts an Informer for each list that it is asked for, and answers from its Store from then
/// on. What RBAC forbids at the first time of asking stays hidden.
class InformerCache final : public Reader {
 public:
  /// What RBAC forbids is noted in `rights`, which must outlive the cache.
  InformerCache(const Client& client, MissingRights& rights, Transform transform)
      : client_(client), api_(client, &rights), rights_(rights), transform_(std::move(transform)) {}
  InformerCache(const InformerCache&) = delete;
  InformerCache& operator=(const InformerCache&) = delete;
  ~InformerCache() override;

  Visibility list(const ListOptions& options, const std::function<void(Json)>& visit) const override;
  /// Asks the API server if the object's kind may not be listed.
  [[nodiscard]] Fact get(const ObjectId& id) const override;
  [[nodiscard]] Timestamp now() const override { return client_.now(); }

  /// Returns once a store has changed since the last call, and at least `settleFor` has passed after that.
  /// The result has the errors that the informers have met meanwhile, which they retry by themselves.
  std::vector<Diagnostic> awaitChange(Duration settleFor);

 private:
  struct Entry {
    Visibility visibility = Visibility::hidden;
    Store store;
    std::optional<Informer> informer;
  };

  const Entry& entryFor(const ListOptions& options) const;
  void notify(std::optional<Diagnostic> error = {}) const;

  Client client_;
  ApiReader api_;
  MissingRights& rights_;
  Transform transform_;

  mutable std::mutex newsMutex_;
  mutable std::condition_variable changed_;
  mutable bool hasChanged_ = false;
  mutable std::vector<Diagnostic> errors_;

  mutable std::mutex entriesMutex_;
  mutable std::map<std::array<std::string, 5>, Entry> entries_;  ///< By the fields of their ListOptions.
};

}  // namespace gangline
