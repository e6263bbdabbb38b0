#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "capacity/matching.hpp"
#include "gangline/gang.hpp"

namespace gangline {

/// A limit on what pods may request together: a ResourceQuota, or a scheduler's queue.
struct Quota {
  /// A workload that is charged to the quota.
  struct User {
    std::string name;  ///< `NAMESPACE/NAME`
    ResourceList used = {};
    bool isPreemptible = false;  ///< The scheduler would evict it to admit the gang.
  };

  std::string name;    ///< Such as `ResourceQuota compute`.
  ResourceList limit;  ///< A resource that is absent here has no limit.
  ResourceList used = {};
  /// What is reserved beyond `used`, for pods that have no nodes yet.
  ResourceList promised = {};
  /// What all nodes have, if the queue admits no more than that.
  ResourceList ceiling = {};
  /// Why a gang may start although it is over the limit. Empty if it cannot.
  std::string whyNotFinal = {};

  /// Quotas with the same text here are alternatives, like Kueue's flavors. Each role is charged to one.
  std::string oneOf = {};
  // A role that is charged to this quota gets the selector and the tolerations, and must tolerate the taints.
  Labels nodeSelector = {};
  std::vector<Toleration> tolerations = {};
  std::vector<Taint> taints = {};

  std::vector<User> users = {};  ///< In the order in which the scheduler would preempt them.

  [[nodiscard]] ResourceList left() const;
  /// The quota once these users are gone.
  [[nodiscard]] Quota without(const std::set<std::string>& victims) const;
};

/// Empty for a ResourceQuota with scopes, since it may not apply to the pods.
std::optional<Quota> readResourceQuota(const Json& resourceQuota);

/// What one pod is charged, under each name that a quota may use.
ResourceList chargesOf(const Role& role);

/// The same for a gang's minimum.
ResourceList chargesOf(const Gang& gang);

struct Shortfall {
  bool isPermanent;  ///< The quota is too small even if nothing else uses it.
  std::string text;
};

std::optional<Shortfall> shortfallOf(const Quota& quota, const ResourceList& charges);

/// The users whose preemption would make room for `charges`. None if there is room, or if no preemption
/// helps.
std::set<std::string> victimsFor(const Quota& quota, const ResourceList& charges);

}  // namespace gangline
