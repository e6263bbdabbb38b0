#pragma once

// The counts that a pool may be asked for.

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

struct ScaleBounds {
  std::string application;
  std::vector<RoleRules> roles;
  Resizing resizing = {};

  /// Throws if there is none.
  [[nodiscard]] const RoleRules& role(const std::string& name) const;
  [[nodiscard]] int least(const RoleRules& role) const;
  [[nodiscard]] int most(const RoleRules& role) const;

  /// With a further role for each size. Throws if one cannot be added.
  [[nodiscard]] ScaleBounds with(const WorkerSizes& sizes) const;

  /// A count for every role: the stated one, within its bounds, or else the initial one.
  [[nodiscard]] Counts complete(const Counts& stated) const;

  /// Throws unless `changes` may be made to `counts`.
  void check(const Counts& changes, const Counts& counts) const;
};

/// The manifest's own, which knows no scheduler.
ScaleBounds readScaleBounds(const Field& application);

}  // namespace gangline
