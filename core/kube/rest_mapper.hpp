#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "kube/session.hpp"

namespace gangline {

/// A kind as one version of the API serves it.
struct Resource {
  std::string apiVersion;
  std::string kind;
  std::string plural;
  bool namespaced = true;
  bool isStored = true;  ///< It can be listed and deleted.

  /// As RBAC names it: `jobs.batch`.
  [[nodiscard]] std::string display() const;
  /// With no namespace, the path for all namespaces.
  [[nodiscard]] std::string collectionPath(std::string_view namespaceName) const;
};

/// The cluster does not serve a kind.
struct NoKindMatch : ClusterError {
  using ClusterError::ClusterError;
};

struct ServedResources {
  std::vector<Resource> resources;           ///< Each kind once.
  std::map<std::string, ApiError> failures;  ///< By API group. An aggregated API may be down.
};

/// Maps kinds to resources by discovery, one API group at a time. It is thread-safe.
///
/// A kind that its group lacks makes the mapper read the group again, since a CRD may have been installed.
class RestMapper {
 public:
  explicit RestMapper(Session& session) : session_(session) {}

  /// With an empty `apiVersion`, in the version that the server prefers among those that have the kind.
  std::optional<Resource> find(const std::string& apiGroup, std::string_view kind,
                               std::string_view apiVersion, const std::stop_token& stop);
  ServedResources all(const std::stop_token& stop);

  /// For when the server no longer knows a path that the mapper gave.
  void forget(const std::string& apiGroup);

 private:
  Json fetch(const std::string& path, const std::stop_token& stop);
  /// `group` is an APIGroup. The resources of its preferred version come first.
  std::vector<Resource> load(const Json& group, const std::stop_token& stop);

  Session& session_;
  std::mutex mutex_;
  std::map<std::string, std::vector<Resource>> groups_;
};

}  // namespace gangline
