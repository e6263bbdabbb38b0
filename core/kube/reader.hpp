#pragma once

#include <mutex>
#include <set>

#include "kube/client.hpp"
#include "kube/store.hpp"

namespace gangline {

/// Whether a list could be made.
enum class Visibility {
  visible,
  notServed,  ///< The cluster has no such kind, and so no such objects.
  hidden,     ///< There may be such objects, but RBAC forbids the list or a snapshot lacks the kind.
};

/// Read access to a cluster: through its API server, a cache or a snapshot. Readers are thread-safe.
class Reader {
 public:
  virtual ~Reader() = default;

  virtual Visibility list(const ListOptions& options,
                          const std::function<void(Json)>& visit) const = 0;  // NOLINT(*-use-nodiscard)
  /// The namespace is ignored for a kind that has none.
  [[nodiscard]] virtual Fact get(const ObjectId& id) const = 0;
  [[nodiscard]] virtual Timestamp now() const { return timeNow(); }

  /// The same as `list`, for a caller to whom a kind that is not served is as unknown as a hidden one.
  bool canList(const ListOptions& options,
               const std::function<void(Json)>& visit) const {  // NOLINT(*-use-nodiscard)
    return list(options, visit) == Visibility::visible;
  }
};

/// Collects the rights that RBAC denied to optional work, for one warning. It is thread-safe.
class MissingRights {
 public:
  /// For work whose denial nobody is to be told of.
  static MissingRights& ignored();

  /// Returns false if RBAC forbade the work.
  bool attempt(const std::function<void()>& work);
  /// Empty if no right was missing. The warning is `consequence`, followed by the rights.
  [[nodiscard]] std::optional<Diagnostic> warning(const std::string& consequence) const;

 private:
  mutable std::mutex mutex_;
  std::set<std::string> rights_;
};

/// Asks the API server each time.
class ApiReader final : public Reader {
 public:
  /// What RBAC forbids is noted in `rights`, which must outlive the reader. Without them it throws ApiError.
  explicit ApiReader(Client client, MissingRights* rights = nullptr)
      : client_(std::move(client)), rights_(rights) {}

  Visibility list(const ListOptions& options, const std::function<void(Json)>& visit) const override;
  [[nodiscard]] Fact get(const ObjectId& id) const override;
  [[nodiscard]] Timestamp now() const override { return client_.now(); }

 private:
  Client client_;
  MissingRights* rights_;
};

/// Answers from one Store for each kind, and asks nobody. A kind without a store is hidden.
class CachingReader final : public Reader {
 public:
  explicit CachingReader(IndexFunc index = {}) : index_(std::move(index)) {}

  /// The store of a kind, for an Informer or a snapshot to fill. The kind is visible from then on.
  Store& storeOf(const std::string& apiGroup, const std::string& kind);
  /// Fills the store of a kind by one list from `source`.
  Visibility load(const Reader& source, const ListOptions& options, const Transform& transform);

  Visibility list(const ListOptions& options, const std::function<void(Json)>& visit) const override;
  [[nodiscard]] Fact get(const ObjectId& id) const override;

 private:
  using GroupKind = std::pair<std::string, std::string>;

  [[nodiscard]] std::pair<Visibility, const Store*> find(const GroupKind& kind) const;

  IndexFunc index_;
  mutable std::mutex mutex_;
  std::map<GroupKind, Store> stores_;
  std::map<GroupKind, Visibility> unlisted_;
};

}  // namespace gangline
