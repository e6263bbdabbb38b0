#pragma once

// A cluster that is only read: the real one, or a snapshot.

#include <functional>
#include <optional>
#include <string>

#include "loader/inquiry.hpp"
#include "reconcile/cluster_context.hpp"

namespace gangline {

struct Selection {
  std::string apiGroup;
  std::string kind;
  std::string namespaceName = {};  ///< Empty for all.
  std::string labels = {};         ///< A selector.
  std::string fields = {};         ///< One that only saves work, so a View may give more.
  bool isOptional = false;         ///< The user need not hear that it was denied.
};

class View {
 public:
  virtual ~View() = default;

  /// Gives them one at a time. False if they cannot be seen, or the cluster has no such kind.
  virtual bool list(const Selection& selection,
                    const std::function<void(Json)>& visit) const = 0;  // NOLINT(*-use-nodiscard)
  /// The namespace is not looked at for a kind that has none.
  [[nodiscard]] virtual Fact find(const ObjectId& id) const = 0;
  [[nodiscard]] virtual Timestamp now() const = 0;
};

class LiveView final : public View {
 public:
  /// `rights` must outlive it.
  LiveView(Client client, MissingRights& rights) : client_(std::move(client)), rights_(&rights) {}

  bool list(const Selection& selection, const std::function<void(Json)>& visit) const override;
  [[nodiscard]] Fact find(const ObjectId& id) const override;
  [[nodiscard]] Timestamp now() const override { return client_.now(); }

 private:
  Client client_;
  MissingRights* rights_;
};

/// Does `work` for one gang. What fails it but does not concern the other gangs is returned, and not thrown.
std::optional<Diagnostic> faultIn(const std::function<void()>& work);

/// Without what neither `fit` nor `status` reads. It is mostly a fraction of the size.
Json trimmed(Json object);

}  // namespace gangline
