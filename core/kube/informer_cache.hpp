#pragma once

#include <array>
#include <map>
#include <mutex>

#include "kube/informer.hpp"
#include "kube/reader.hpp"

namespace gangline {

/// A Reader that starts an Informer for each list that it is asked for, and answers from its Store from then
/// on. If RBAC forbids the first list, it is hidden for the life of the cache.
class InformerCache final : public Reader {
 public:
  /// The callbacks run on the informers' threads. An informer retries by itself after an error.
  struct Options {
    Transform transform;
    std::function<void()> onChange;
    std::function<void(const std::exception&)> onError;
    /// For how long a kind that the cluster does not serve is not looked for again.
    Duration discoveryPeriod;
  };

  /// What RBAC forbids is noted in `rights`, which must outlive the cache.
  InformerCache(Client client, MissingRights& rights, Options options)
      : client_(std::move(client)), rights_(rights), options_(std::move(options)) {}
  InformerCache(const InformerCache&) = delete;
  InformerCache& operator=(const InformerCache&) = delete;
  ~InformerCache() override;

  Visibility list(const ListOptions& options, const std::function<void(Json)>& visit) const override;
  /// Asks the API server if the object's kind may not be listed.
  [[nodiscard]] Fact get(const ObjectId& id) const override;
  [[nodiscard]] Timestamp now() const override { return client_.now(); }

 private:
  struct Entry {
    Store store;
    std::optional<Informer> informer;
  };

  /// nullptr if the cluster does not serve the kind.
  const Entry* entryFor(const ListOptions& options) const;

  Client client_;
  MissingRights& rights_;
  Options options_;
  mutable std::mutex mutex_;
  mutable std::map<std::array<std::string, 2>, Deadline> notServedUntil_;  ///< By API group and kind.
  mutable std::map<std::array<std::string, 5>, Entry> entries_;  ///< By the fields of their ListOptions.
};

}  // namespace gangline
