#pragma once

#include <map>
#include <string>
#include <vector>

#include "kinds/application.hpp"
#include "pipeline/planner_config.hpp"

namespace gangline {

using Counts = std::map<std::string, int>;

/// A role's pods with other requests.
struct WorkerSize {
  std::string role;
  ResourceList requests;

  friend bool operator==(const WorkerSize&, const WorkerSize&) = default;
};

using WorkerSizes = std::map<std::string, WorkerSize>;

/// The counts that a pool's roles may have.
struct ScaleBounds {
  std::string application;
  std::vector<RoleRules> roles;
  Resizing resizing = {};

  /// Throws if there is no such role.
  [[nodiscard]] const RoleRules& role(const std::string& name) const;
  [[nodiscard]] int least(const RoleRules& role) const;
  [[nodiscard]] int most(const RoleRules& role) const;

  /// Returns the bounds with one more role for each size. Throws if a size is not valid.
  [[nodiscard]] ScaleBounds with(const WorkerSizes& sizes) const;

  /// Returns a count for every role: the stated count or else the initial one, clamped to the bounds.
  [[nodiscard]] Counts complete(const Counts& stated) const;

  /// Throws unless `changes` may be made to `counts`.
  void check(const Counts& changes, const Counts& counts) const;
};

/// Returns the manifest's own bounds, without those of a scheduler.
ScaleBounds readScaleBounds(const Field& application);

}  // namespace gangline
