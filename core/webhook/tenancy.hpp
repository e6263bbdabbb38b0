#pragma once

// The settings that the administrator lets namespaces and workloads choose.

#include <string>
#include <string_view>
#include <vector>

#include "gangline/json.hpp"

namespace gangline {
struct PlannerConfig;
struct Workload;
}  // namespace gangline

namespace gangline::webhook {

/// The annotations that a workload can set, without their prefix.
std::vector<std::string> tenantAnnotations();

struct Tenancy {
  /// Those that workloads may use.
  std::vector<std::string> annotations = tenantAnnotations();
  /// The plugins that a namespace or a workload may choose, besides the configured one.
  std::vector<std::string> schedulers = {};

  /// Loads the plugins, so that a wrong name fails the start. Throws Error.
  void verify(const PlannerConfig& config) const;

  [[nodiscard]] bool allows(std::string_view key) const;
  [[nodiscard]] bool offers(const std::string& plugin, const PlannerConfig& config) const;

  /// Throws at the first annotation that is not allowed, or names a plugin that is not.
  void check(Workload& workload, const PlannerConfig& config) const;

  /// With the namespace's annotations in the config's place. Throws Error.
  [[nodiscard]] PlannerConfig configFor(const Json& namespaceObject, const PlannerConfig& config) const;
};

}  // namespace gangline::webhook
