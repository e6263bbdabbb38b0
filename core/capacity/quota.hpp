#pragma once

// Limits on what pods may ask for together: a namespace's, or a queue's.

#include <optional>
#include <string>
#include <vector>

#include "capacity/matching.hpp"
#include "gangline/gang.hpp"

namespace gangline {

struct Quota {
  std::string name;    ///< Such as `ResourceQuota compute`.
  ResourceList limit;  ///< What it does not name is not limited.
  ResourceList used = {};
  /// What is set aside beyond that, for pods that are yet to come.
  ResourceList promised = {};
  /// What all nodes have, if the queue admits no more than that.
  ResourceList ceiling = {};
  /// Why a gang may start although it is over the limit. Empty if it cannot.
  std::string whyNotFinal = {};

  /// Of the allowances that have the same text here, each role is charged to one.
  std::string oneOf = {};
  // What a role gets by being charged to it, and what it must tolerate for that.
  Labels nodeSelector = {};
  std::vector<Toleration> tolerations = {};
  std::vector<Taint> taints = {};

  [[nodiscard]] ResourceList left() const;
};

/// Empty for one with scopes, which may not apply.
std::optional<Quota> readResourceQuota(const Json& resourceQuota);

/// What one pod counts for, under each name that a limit may use. `requests` beat those that it states.
ResourceList chargesOf(const Json& pod, const ResourceList& requests);

/// The same for a gang's minimum.
ResourceList chargesOf(const Gang& gang);

struct Shortfall {
  bool isPermanent;  ///< Even with nothing else running.
  std::string text;
};

std::optional<Shortfall> shortfallOf(const Quota& quota, const ResourceList& charges);

}  // namespace gangline
