#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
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

  /// As RBAC has it: `jobs.batch`.
  [[nodiscard]] std::string display() const;
  /// With no namespace, that of all namespaces.
  [[nodiscard]] std::string collectionPath(std::string_view namespaceName) const;
};

struct ServedResources {
  std::vector<Resource> resources;           ///< Each kind once.
  std::map<std::string, ApiError> failures;  ///< By API group. An aggregated API may be down.
};

/// What a cluster serves. It remembers what it has found, and asks again for what it has not: a CRD may
/// have come since.
class RestMapper {
 public:
  explicit RestMapper(Session& session) : session_(session) {}

  std::optional<Resource> inVersion(const std::string& apiVersion, std::string_view kind,
                                    const std::stop_token& stop);

  /// In the version that the server prefers, of those that have it.
  std::optional<Resource> inGroup(const std::string& apiGroup, std::string_view kind,
                                  const std::stop_token& stop);

  ServedResources all(const std::stop_token& stop);

 private:
  Json fetch(const std::string& path, const std::stop_token& stop);
  std::vector<Resource> fetchVersion(const std::string& apiVersion, const std::stop_token& stop);
  std::optional<Resource> remembered(const std::string& apiVersion, std::string_view kind);

  Session& session_;
  std::mutex mutex_;
  std::map<std::string, std::vector<Resource>> byVersion_;
  std::map<std::string, std::vector<std::string>> versionsByGroup_ = {{"", {"v1"}}};
};

}  // namespace gangline
