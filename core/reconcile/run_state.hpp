#pragma once

#include "reconcile/observe.hpp"
#include "reconcile/stamp.hpp"

namespace gangline {

/// How far an earlier `submit` of the same gang has come.
struct RunState {
  enum class Standing {
    current,    ///< It is part of the run.
    abandoned,  ///< An attempt that died left it, and it may hold capacity.
    departing,  ///< It or its owner has been deleted.
  };

  std::string run = {};  ///< Empty if there is no run to resume.
  /// What the run's objects record. The group is empty if it is the user's.
  std::string scheduler = {};
  std::string group = {};
  /// Objects that are not here have nothing to do with the run.
  std::map<ObjectId, Standing> objects = {};
  bool hasStarted = false;  ///< Pods may have run, so a failure must not roll the gang back.
  bool isLaunched = false;  ///< A missing pod has existed before, and is not created again.
  bool hasEnded = false;
  bool isPooled = false;            ///< A pool decides which pods and groups the gang has.
  bool isTakenOver = false;         ///< It exists, and is to be updated whatever it was made from.
  std::optional<int> present = {};  ///< How many workloads or pods it has; empty if RBAC hid some.

  [[nodiscard]] bool has(const ObjectId& id) const {
    return objects.contains(id) && objects.at(id) == Standing::current;
  }
};

/// What becomes of a gang that exists, but was not submitted as it is now asked for.
enum class IfDifferent {
  fail,
  update,
  replace,  ///< Where it cannot be updated.
};

/// Pure. Throws if the gang's name is taken by something that is not gangline's, or is to fail for being
/// different.
RunState runStateOf(const ObservedGang& observed, const Stamp& asked, const Gang& gang, const Kinds& kinds,
                    IfDifferent ifDifferent = IfDifferent::fail);

}  // namespace gangline
