#pragma once

// Decides which pods and which group a pool needs. All of it is pure, and knows no scheduler.

#include <string>
#include <vector>

#include "pool/expectations.hpp"
#include "pool/pool_record.hpp"

namespace gangline {

/// A role's counts without its finished work.
struct Need {
  std::string role;
  int pods = 0;
  int working = 0;  ///< The pods that are not on standby.
  int minimum = 0;
  int initialMinimum = 0;
};

std::vector<Need> needsOf(const ScaleBounds& bounds, const Counts& counts, const Indices& finished);

struct MissingPod {
  PodState pod;  ///< The pod has no name yet.
  Deadline notBefore = {};
};

/// The fields must take effect in their order. If `group` is not the current group, the other fields are
/// empty, because the new group must be recorded first.
struct Decision {
  GroupShape group;
  std::vector<std::string> toDelete = {};
  std::vector<MissingPod> toCreate = {};
  GroupShape raised = {};  ///< The group, with its minimum raised as far as its pods allow.
};

/// `isGroupIntact` says that this process started the current group, and that the group has lost no pod.
Decision decide(const std::vector<Need>& needs, const Resizing& resizing, const PoolStatus& status,
                const Expectations& observed, bool isGroupIntact);

/// Returns the group of an Application that no pool has changed yet.
GroupShape firstGroupOf(const ScaleBounds& bounds);

/// The pod is in a group that `group` has replaced.
bool isInOldGroup(const PodState& pod, const GroupShape& group);
/// The group has a fixed set of members, and the pod's index is one of them.
bool isFixedMember(const PodState& pod, const GroupShape& group);

}  // namespace gangline
