#pragma once

// From what is wanted and what is observed to what to do. All of this is pure, and knows no scheduler.

#include <optional>
#include <string>
#include <vector>

#include "pool/expectations.hpp"
#include "pool/pool_record.hpp"

namespace gangline {

/// What is left of a role's count once its finished work is taken off.
struct Need {
  std::string role;
  int pods = 0;
  int working = 0;  ///< The pods that are not standby.
  int minimum = 0;
  int initialMinimum = 0;
};

std::vector<Need> needsOf(const ScaleBounds& bounds, const Counts& counts, const Indices& finished);

/// The group of an Application that no pool has changed yet.
GroupShape firstGroupOf(const ScaleBounds& bounds);

struct Observation {
  const std::map<std::string, Member>& members;
  const GroupShape& group;
  const Indices& finished;
  /// This process started the group, and it has lost no pod.
  bool isGroupIntact;
};

struct Vacancy {
  PodState pod;  ///< Without a name.
  Deadline notBefore = {};
};

/// In the order in which it must happen. Where `group` is news, the rest is empty until that is recorded.
struct Decision {
  GroupShape group;
  std::vector<std::string> removals = {};
  std::vector<Vacancy> vacancies = {};
  /// The group with its minimum raised as far as there are pods.
  GroupShape raised = {};
};

Decision decide(const std::vector<Need>& wanted, const Resizing& resizing, const Observation& observed);

/// It waits in a group that another has succeeded.
bool isAbandoned(const Member& member, const GroupShape& group);
/// Its group cannot do without it.
bool holdsSeat(const Member& member, const GroupShape& group);

}  // namespace gangline
