#pragma once

// What a cluster already has of a gang that is being submitted.

#include <string>
#include <vector>

#include "reconcile/cluster_context.hpp"
#include "submit/input.hpp"

namespace gangline {

struct Findings {
  /// What has the gang's name: the workload, its loose pods, or an Application's record.
  std::vector<Json> namesakes;
  /// What gangline has made for a gang of that name.
  std::vector<Json> added;
  /// RBAC hid nothing, so what was not found is not there.
  bool isComplete = true;
};

struct Precedent {
  std::string run;  ///< Empty if there is nothing to carry on with.
  Observed observed;
  /// It may have run, so a failure now does not take back what is there.
  bool hasStarted = false;
  /// Pods that are missing have been there, and are not made again.
  bool isLaunched = false;
  bool hasEnded = false;
  /// What it should consist of is a pool's to say.
  bool isPooled = false;
  /// Of the workload, or its pods. Empty if that cannot be told.
  std::optional<int> present;
};

Findings lookFor(const InputGang& gang, const Client& client, MissingRights& rights);

/// Pure. Throws if the name is another workload's.
Precedent judgePrecedent(const Findings& findings, const Stamp& asked, const Gang& gang, const Kinds& kinds);

}  // namespace gangline
